import io
import json
import os
import shutil
from collections import namedtuple
from contextlib import suppress
from pathlib import Path

import pytest
from filelock import FileLock

from nmt.base.cache_folder import cache_folder

Result = namedtuple("Result", ["status", "out", "err"])
SLOWEST_FILES = [
    "test_processes.py",
    "test_caption.py",
    "test_end_to_end.py",
    "test_run.py",
    "test_classify.py",
]


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


@pytest.fixture(scope="session")
def shared_data():
    """Third parties' corpora, which lie beside the checkout where a developer has them."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no ../shared/data")
    return folder


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A folder that all the workers of one pytest run share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def own_cache(run_folder):
    """No corpus is cached from an earlier run, but the kernels are, because compiling them is slow."""
    cache = run_folder / "cache"
    cache.mkdir(exist_ok=True)
    kernels = cache_folder() / "kernels"
    kernels.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (cache / "kernels").symlink_to(kernels)
    os.environ["NMT_CACHE"] = str(cache)


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    """The prefix of 300 English-German pairs."""
    from tests.toy import toy_pairs, write_corpus

    return write_corpus(tmp_path_factory.mktemp("toy") / "train", toy_pairs(300))


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    """The folder of a model of format 2 that has mastered the demo's grammar. Its corpus is gone."""
    return shutil.copytree(
        Path(__file__).parent / "fixtures" / "toy-model", tmp_path_factory.mktemp("toy") / "model"
    )


@pytest.fixture(scope="session")
def attention_only_model(toy_model, tmp_path_factory):
    """The same without its word model, as `alignment.hmm=false` leaves a folder."""
    folder = shutil.copytree(toy_model, tmp_path_factory.mktemp("attention") / "model")
    config = json.loads((folder / "config.json").read_bytes())
    config["settings"]["alignment"]["hmm"] = False
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "alignment.safetensors").unlink()
    return folder


@pytest.fixture(scope="session")
def older_toy_model():
    """The same in format 1, whose released fixture knows too few sentences. Do not change the folder."""
    return Path(__file__).parent / "fixtures" / "older-toy-model"


@pytest.fixture(scope="session")
def taught_model():
    """The released fixture of format 2: smaller, but with its corpus and checkpoint. Do not change it."""
    return Path(__file__).parent / "fixtures" / "format-2"


@pytest.fixture(scope="session")
def directions_model():
    """Format 2, between English and both German and a made-up dialect. Do not change the folder."""
    return Path(__file__).parent / "fixtures" / "format-2-directions"


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs `nmt` in this process, and returns its status, output and errors."""
    from nmt.cli.main import main

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def no_pictures(monkeypatch):
    """They take most of a tiny run's time. tests/cli/test_end_to_end.py looks at them."""
    monkeypatch.setattr("nmt.training.reporter.find_spec", lambda name: None)
    monkeypatch.setattr("nmt.training.reporter.Reporter.save_learning_curve", lambda self: None)


@pytest.fixture
def gpu(monkeypatch):
    """`cuda` seems to exist, and its rules hold."""
    from tests.fake_gpu import pretend_gpu

    with pretend_gpu(monkeypatch):
        yield


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture(scope="session")
def tiny_cnn(run_folder):
    from tests.shapes import write_cnn

    with FileLock(run_folder / "cnn.lock"):
        return run_folder / "cnn" if (run_folder / "cnn").exists() else write_cnn(run_folder / "cnn")


@pytest.fixture(scope="session")
def shapes_model(run_folder, own_cache, tiny_cnn):
    """The folder of a model that has learnt to name coloured shapes. Do not change it."""
    import nmt
    from tests.shapes import caption_settings, write_table

    folder = run_folder / "shapes-model"
    with FileLock(run_folder / "shapes-model.lock"):
        if not folder.exists():
            table = write_table(run_folder / "shapes", 600)
            nmt.train(
                caption_settings(
                    table,
                    tiny_cnn,
                    {"training.steps": 400, "model.dropout": 0.2, "training.coverage_penalty": 0},
                ),
                folder,
            )
    return folder
