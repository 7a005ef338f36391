import os
import subprocess
import sys

KERNELS = """
import sys
from nmt.backends.cpu.kernels.compiler import inlined, kernel

@kernel
def double(x):
    return 2 * x

@inlined
def double_and_one(x):
    return double(x) + 1

@kernel
def middle(x):
    return double_and_one(x) + 10

@kernel
def outer(x):
    return middle(x) + 100

for name in sys.argv[1:]:
    print(globals()[name](3))
"""


def test_a_cached_kernel_brings_the_kernels_that_it_calls(tmp_path):
    (tmp_path / "loops.py").write_text(KERNELS)
    environment = os.environ | {"NMT_CACHE": str(tmp_path / "cache")}

    def run(*names):
        command = [sys.executable, tmp_path / "loops.py", *names]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return done.stdout.split(), "Compiling" in done.stderr

    assert run("middle") == (["17"], True)
    assert run("outer") == (["117"], True)  # a new caller of cached kernels
    assert run("outer", "double", "middle", "outer") == (["117", "6", "17", "117"], False)


def test_a_kernel_is_compiled_again_for_code_that_it_reaches_through_another(monkeypatch):
    from nmt.backends.cpu import quick_search
    from nmt.backends.cpu.kernels import compiler

    monkeypatch.setattr(compiler, "_folder_for", lambda packages: {one.name for one in packages})
    assert {"cpu", "kernels", "search"} <= compiler._folder_of(quick_search._search.py_func)
