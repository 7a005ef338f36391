"""Install each peer by name into a virtual environment of its own."""

import sys
from pathlib import Path

from .processes import Cores, run, say

# Eole's command imports aiohttp without asking for it.
EOLE = ["eole==0.6.4", "aiohttp"]
CTRANSLATE2 = ["ctranslate2==4.9.4", "sentencepiece"]
THOT = ["sil-machine[thot]==1.9.3"]


def install(folder: Path, stages: list[list[str]], cores: Cores) -> Path:
    """Run `pip install` with each stage's arguments in turn, unless an earlier run has done so."""
    receipt = folder / "installed.txt"
    wanted = "".join(" ".join(stage) + "\n" for stage in stages)
    if not receipt.exists() or receipt.read_text() != wanted:
        say(f"Installing into {folder}")
        run([sys.executable, "-m", "venv", folder], cores)
        for stage in stages:
            run([folder / "bin/python", "-m", "pip", "install", *stage], cores)
        receipt.write_text(wanted)
    return folder
