"""Machine code made callable, through LLVM alone."""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite
from llvmlite import binding

ENTRY_NAME = "kernel_entry"
Entry = Callable[[bytes, Any], int]  # takes the arguments' words and room for the results, and returns 0 if all is well

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_char_p, ctypes.c_void_p)
_engines: list[Any] = []  # which own the code's memory


def machine() -> str:
    """All that decides whether code that was compiled elsewhere may run here."""
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    return " ".join([llvmlite.__version__, binding.get_process_triple(), *processor])


def load_entry(code: bytes) -> Entry:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(jit=True)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return _ENTRY(engine.get_function_address(ENTRY_NAME))
