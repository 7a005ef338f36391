from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """Third parties' corpora, which lie beside the checkout where a developer has them."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no ../shared/data")
    return folder
