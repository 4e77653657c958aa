"""A kernel and all that it calls, as machine code. These short cuts through Numba rest on its version cap.

Kernels allocate nothing, so they run without Numba's reference counting: its atomic updates on
arrays that two threads share would cost more than the arithmetic.
"""

from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite import binding
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

from surrogates.kernels import intrinsics
from surrogates.kernels.arguments import Kinds
from surrogates.kernels.entry import add_entry, argument_type
from surrogates.kernels.loader import ENTRY_NAME

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
_RUN_TIME = ("numba", "_numba", "NRT", "Py", "npy")  # how the names of its functions begin

# Kernels are plain loops, so the passes for closures, literals, exceptions and array expressions would find nothing.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _Library(JITCodeLibrary):
    """Code that is never run from here, so it needs no linking, optimising or machine code."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _Compiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)

    def define_pipelines(self) -> list[PassManager]:
        pipeline = PassManager("kernel")
        for own in _PASSES:
            pipeline.add_pass(own)
        pipeline.finalize()
        return [pipeline]


@cache  # Numba's type holds it only weakly
def _dispatcher(function: Callable[..., Any]) -> Any:
    return numba.njit(pipeline_class=_Compiler, **_OPTIONS)(function)


def function_type(function: Callable[..., Any]) -> Any:
    return numba.typeof(_dispatcher(function))


def intrinsic_type(name: str) -> Any:
    return cpu_target.typing_context.resolve_value_type(getattr(intrinsics, name))


def _link(module: Any, library: Any) -> None:
    """Add all the functions that the library reaches, as the module's own."""
    reached = [library]
    for own in reached:  # which grows
        module.link_in(own._get_module_for_linking(), preserve=True)
        if isinstance(own, _Library):  # Numba's own hold their callees
            reached += [callee for callee in dict.fromkeys(own._linking_libraries) if callee not in reached]
    for function in module.functions:
        if not function.is_declaration and function.name != ENTRY_NAME:
            function.linkage = "internal"


def compile_kernel(function: Callable[..., Any], kinds: Kinds) -> bytes:
    """An object file. It may call the C library, but none of Numba's run time, such as its random numbers."""
    dispatcher, arguments = _dispatcher(function), tuple(argument_type(kind) for kind in kinds[1:])
    dispatcher.compile(arguments)
    compiled = dispatcher.overloads[arguments]
    codegen = compiled.target_context.codegen()
    source = codegen._create_empty_module(function.__name__)
    add_entry(source, compiled)
    module = binding.parse_assembly(str(source))
    _link(module, compiled.library)
    # Once, and with loops left as they are: they are short, and already in lanes.
    manager, builder = codegen._module_pass_manager(opt=2, loop_vectorize=False, slp_vectorize=False)
    manager.run(module, builder)
    outside = [own.name for own in module.functions if own.is_declaration and own.name.startswith(_RUN_TIME)]
    if outside:
        raise TypeError(f"{function.__name__} calls {outside}, which a process without Numba lacks.")
    return codegen._tm.emit_object(module)
