"""Numba's pipeline, without the work that kernels do not need, so that a first run starts sooner.

Above all, Numba copies each callee into every caller, where it is optimised and assembled again.
Here that is done once, and a kernel is linked to the machine code of those that it calls.
"""

from functools import cache
from typing import Any

from llvmlite.binding import ObjectFileRef
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types.functions import BaseFunction, Function

MachineCode = dict[str, bytes]  # an object file for each kernel, by its symbol

# These are for closures and for expressions of whole arrays, which kernels do not have.
_NEEDLESS_PASSES = "InlineClosureLikes", "NopythonRewrites"


class Pipeline(Compiler):
    def define_pipelines(self) -> list[Any]:
        (manager,) = super().define_pipelines()
        manager.passes = [one for one in manager.passes if one[0].__name__ not in _NEEDLESS_PASSES]
        return [manager]

    def compile_extra(self, function: Any) -> Any:
        kind = _InlinedLibrary if self.state.flags.forceinline else _KernelLibrary
        library = self.state.library = kind(self.state.targetctx.codegen(), function.__qualname__)
        usual, Function.get_call_type = Function.get_call_type, _call_type
        try:
            compiled = super().compile_extra(function)
        finally:
            Function.get_call_type = usual
        if kind is _KernelLibrary:
            library.machine_code[compiled.fndesc.llvm_func_name] = library._get_compiled_object()
        return compiled


def _call_type(function: Function, context: Any, given: Any, named: Any) -> Any:
    """Numba tries every meaning of an operator each time that it meets one, with the same result."""
    if getattr(function.typing_key, "__module__", None) == "_operator" and not named:
        return _operator_type(function, context, tuple(given))
    return BaseFunction.get_call_type(function, context, given, named)


@cache
def _operator_type(operator: Function, context: Any, operands: tuple) -> Any:
    return BaseFunction.get_call_type(operator, context, operands, {})


class _KernelLibrary(JITCodeLibrary):
    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.enable_object_caching()
        self.machine_code: MachineCode = {}  # its own, and that of every kernel that it reaches

    def add_linking_library(self, library: Any) -> None:
        self.machine_code |= getattr(library, "machine_code", {})
        if isinstance(library, _InlinedLibrary) or not hasattr(library, "machine_code"):
            super().add_linking_library(library)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):  # it only unpacks Python's arguments
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """They wait until the module is whole."""

    def _optimize_final_module(self) -> None:
        """Once. Numba's first round only serves to remove reference counts."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _InlinedLibrary(_KernelLibrary):
    """It is optimised and assembled only as a part of its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self.get_defined_functions():
            function.linkage = "available_externally"
        super()._finalize_specific()


def load_callees(symbol: str, machine_code: MachineCode, engine: Any) -> None:
    """What a kernel from the cache needs, before it can itself be loaded."""
    for callee, code in machine_code.items():
        if callee != symbol and not engine.is_symbol_defined(callee):
            engine._ee.add_object_file(ObjectFileRef.from_data(code))
            engine._defined_symbols.add(callee)
