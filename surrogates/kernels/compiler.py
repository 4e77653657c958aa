"""Two short cuts through Numba, which halve the wait for the kernels. Both rest on its version cap."""

from types import SimpleNamespace
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedOnly(JITCodeLibrary):
    """Code that is never run from here, so it needs neither optimising nor machine code."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class InnerCompiler(Compiler):
    """For a function that only kernels call.

    Numba would optimise it and make machine code of it, and then again within each caller, all the way up.
    """

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class KernelCache(FunctionCache):
    """Loads machine code without first importing all that Numba can compile, SciPy's linear algebra included."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)
