"""A routine stays as LLVM's source until a kernel links it in.

Numba would turn each routine into machine code that nothing calls, and hand its callers what the code
generator had left of it. Optimising that a second time has given wrong code: a loop's remainder was lost.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _SourceLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """The kernel's own passes do it, once."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        # Once it is finished, Numba only wants to point the machine code at its Python environment.
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class RoutineCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _SourceLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
