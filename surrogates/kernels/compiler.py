"""Short cuts through Numba, which shorten the wait for the kernels. They rest on its version cap."""

from types import SimpleNamespace
from typing import Any

from numba.core import typed_passes, untyped_passes
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import PassManager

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
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _InnerLibrary(_Library):
    """Code that is never run from here, so it needs no linking, optimising or machine code."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _KernelLibrary(_Library):
    def finalize(self) -> None:
        for library in self._linking_libraries:  # which grows, until it holds all that the kernel reaches
            if isinstance(library, _InnerLibrary):
                callees = dict.fromkeys(library._linking_libraries)
                self._linking_libraries += [own for own in callees if own not in self._linking_libraries]
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Once, and with loops left as they are: they are short, and already in lanes."""
        manager, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False, slp_vectorize=False)
        manager.run(self._final_module, builder)


class KernelCompiler(Compiler):
    """For an entry point, which alone is optimised and made into machine code, with all that it calls."""

    library: type[_Library] = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> list[PassManager]:
        pipeline = PassManager("kernel")
        for own in _PASSES:
            pipeline.add_pass(own)
        pipeline.finalize()
        return [pipeline]


class InnerCompiler(KernelCompiler):
    """For a function that only kernels call."""

    library = _InnerLibrary


class KernelCache(FunctionCache):
    """Loads machine code without first importing all that Numba can compile, SciPy's linear algebra included."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)
