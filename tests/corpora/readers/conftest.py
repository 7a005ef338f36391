from collections import Counter

import pytest

from nmt.corpora.readers.corpus import Corpus, read_pairs


@pytest.fixture
def skipped():
    return Counter()


@pytest.fixture
def read(tmp_path, skipped):
    """Save text or bytes under a name, and read the file as an English-German corpus."""

    def save_and_read(name, content, languages=("en", "de"), columns=None, encoding=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_pairs(Corpus(str(path), columns, encoding), *languages, skipped))

    return save_and_read
