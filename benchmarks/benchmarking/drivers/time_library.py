"""Print the median seconds that `Translator.translate` takes for a line of a file: MODEL FILE."""

import sys
import time
from pathlib import Path
from statistics import median

import nmt
from nmt.base.hardware import quick_start

with quick_start():  # as the server has it
    translator = nmt.Translator.load(sys.argv[1], device="cpu")
waits = []
for line in Path(sys.argv[2]).read_text("utf-8").splitlines():
    started = time.perf_counter()
    translator.translate(line)
    waits.append(time.perf_counter() - started)
print(median(waits))
