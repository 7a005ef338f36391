from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub import errors

from nmt.base.errors import NmtError
from nmt.store.downloads import local_folder


def test_pickled_weights_are_fetched_only_where_there_are_no_others(tmp_path, monkeypatch):
    asked = []

    def download(repository, revision, allow_patterns, ignore_patterns):
        asked.append((repository, revision, any(one.endswith(".bin") for one in allow_patterns)))
        return tmp_path

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert local_folder("hf:a/b@v1") == tmp_path
    (tmp_path / "model.safetensors").touch()
    local_folder("hf:a/b")
    assert asked == [("a/b", "v1", False), ("a/b", "v1", True), ("a/b", None, False)]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (errors.GatedRepoError, "Accept its terms"),
        (errors.RepositoryNotFoundError, "no such model"),
        (errors.RevisionNotFoundError, "no such revision"),
        (errors.HfHubHTTPError, "refused. Check the name"),
    ],
)
def test_each_failure_has_its_remedy(monkeypatch, kind, message):
    def download(*_, **__):
        raise kind("refused\nand more", response=SimpleNamespace(headers={}, request=None))

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(NmtError, match=f"Cannot get hf:a/b: .*{message}"):
        local_folder("hf:a/b")
