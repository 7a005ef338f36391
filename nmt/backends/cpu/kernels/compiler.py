"""Compiling loops with Numba, once for each machine, and for which processor."""

import hashlib
import threading
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.codegen import get_host_cpu_features
from numba.core.dispatcher import Dispatcher
from numba.core.types import unliteral

from nmt.base.cache_folder import writable_cache
from nmt.base.errors import NmtError
from nmt.base.messages import say, warn

Function = Callable[..., Any]

# NUMBA_CPU_NAME=generic sets an empty list, which means no features at all.
_FEATURES = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True}
_CHOOSING_FOLDER = threading.Lock()


def processor_has(feature: str) -> bool:
    return f"+{feature}" in _FEATURES.split(",")


def kernel(function: Function) -> Function:
    """A loop that allocates nothing, and so can do without reference counts, which make slices slow."""
    dispatcher: Any = numba.njit(_nrt=False, **_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    dispatcher._compilation_chain_init_hook = lambda: None  # it searches every package for Numba's plug-ins
    # Numba would compile it again for each constant that another kernel gives it.
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template_for(tuple(map(unliteral, given)), named)
    return dispatcher


# A small part of a kernel, which is not worth a call.
inlined = numba.njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


class _Cache(NullCache):
    """Numba's own cache, but in nmt's folder, quicker to load, and not fatal if it cannot be used."""

    def __init__(self, function: Function) -> None:
        self.function = function

    @cached_property
    def _files(self) -> FunctionCache | None:
        callees = [one.py_func for one in self.function.__globals__.values() if isinstance(one, Dispatcher)]
        packages = frozenset(Path(one.__code__.co_filename).parent for one in (self.function, *callees))
        if not (folder := _folder_for(packages)):
            return None
        with _CHOOSING_FOLDER:
            usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                return FunctionCache(self.function)
            finally:
                numba.config.CACHE_DIR = usual

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first imports the whole compiler, which takes as long as the rest of start-up.
            loaded = self._files and self._files._load_overload(signature, context)
        except Exception:  # a damaged file can fail to unpickle in any way
            loaded = None
        if not loaded:
            _once(say, "Compiling loops for this processor. That can take a minute, and is done only once.")
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # A kernel that calls this one gets its code. Copied into every call, that takes long to compile.
        linked = compiled.library._get_module_for_linking().get_function(compiled.fndesc.llvm_func_name)
        linked.add_function_attribute("noinline")
        try:
            if self._files:
                self._files.save_overload(signature, compiled)
        except Exception:
            _once(warn, "Cannot keep the compiled loops. Run nmt cache --clear, or set NMT_CACHE elsewhere.")


@cache
def _folder_for(packages: frozenset[Path]) -> Path | None:
    """Numba notices a change to a function's own file, but not to the files of what it calls."""
    sources = sorted(path for package in packages | {Path(__file__).parent} for path in package.glob("*.py"))
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    try:
        return writable_cache("kernels") / version[:16]
    except NmtError as error:
        _once(warn, f"{error} Until then, every command compiles its loops again.")
        return None


@cache
def _once(tell: Callable[[str], None], message: str) -> None:
    tell(message)
