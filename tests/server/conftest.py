import json
import shutil
from hashlib import sha256

import pytest

from tests.server.running import serving


@pytest.fixture(scope="session")
def reverse_model(taught_model, tmp_path_factory):
    """It claims to translate German, and knows its words. It has no word model."""
    folder = shutil.copytree(taught_model, tmp_path_factory.mktemp("reverse") / "model")
    config, usage = (json.loads((folder / name).read_text("utf-8")) for name in ("config.json", "usage.json"))
    for languages in config, config["settings"]["data"]:
        languages.update(source_lang="de", target_lang="en")
    config["settings"]["alignment"]["hmm"] = False
    swapped = json.dumps(usage | {"source": usage["target"], "target": usage["source"]}).encode()
    (folder / "usage.json").write_bytes(swapped)
    (folder / "config.json").write_text(json.dumps(config | {"usage_sha256": sha256(swapped).hexdigest()}))
    return folder


@pytest.fixture(scope="session")
def server(own_cache, taught_model, reverse_model):
    with serving(taught_model, reverse_model, "--allow-origin", "HTTPS://Friend.example:443/") as server:
        yield server
        # Nothing that any test sent was logged, and nothing failed.
        assert server.stop() == 0
        assert server.log.endswith(f"Serving en to de, de to en at {server.url}\n")
