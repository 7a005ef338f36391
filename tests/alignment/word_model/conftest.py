import pytest

from nmt.alignment.word_model.hmm_training import train_hmm
from nmt.corpora.toy_grammar import generate_pairs


@pytest.fixture(scope="session")
def hmm():
    return train_hmm(generate_pairs(1500, seed=0), max_pairs=1000)
