"""The kernels' machine code, kept on disk between runs."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from fuels.errors import InputError
from fuels.files import write_atomically
from surrogates.kernels.arguments import Kinds
from surrogates.kernels.loader import machine

CHECKSUM_BYTES = 32
KERNEL_FOLDERS = [Path(__file__).parents[2] / package / "kernels" for package in ("surrogates", "optimizer")]


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


@cache
def _edition() -> str:
    """Changes with the machine, and with any file that a kernel may call."""
    contents = [file.read_bytes() for folder in KERNEL_FOLDERS for file in sorted(folder.rglob("*.py"))]
    return _checksum(b"".join([*contents, machine().encode(), sys.version.encode()])).hex()[:16]


def cache_path(function: Callable[..., Any], kinds: Kinds) -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("coalblend")
    variant = _checksum(Path(function.__code__.co_filename).read_bytes() + repr(kinds).encode()).hex()[:16]
    return Path(root, _edition(), f"{function.__name__}-{variant}.bin")


def read_code(path: Path) -> bytes | None:
    """None unless the file is whole: damaged code would crash the process, or give wrong numbers."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    code = content[CHECKSUM_BYTES:]
    return code if _checksum(code) == content[:CHECKSUM_BYTES] else None


def write_code(path: Path, code: bytes) -> None:
    with suppress(InputError):  # without a cache, each run compiles
        write_atomically(path, _checksum(code) + code)
