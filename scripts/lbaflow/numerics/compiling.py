"""How our functions are compiled, and where the machine code is kept."""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import platformdirs
from numba.core import caching, codegen

from lbaflow.sources import source_hash

Function = TypeVar("Function", bound=Callable[..., Any])

_ARITHMETIC = {"error_model": "numpy", "fastmath": {"contract"}}
# Without reference counts, passing arrays is free and threads do not contend. Such code cannot allocate.
_INNER = {**_ARITHMETIC, "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@cache
def cache_folder() -> Path:
    """Named by all that the machine code depends on: numba alone misses an edit to a callee in another file."""
    cpu = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    built_with = (source_hash("numerics"), numba.__version__, sys.version_info[:2], codegen.get_host_cpu_features())
    name = f"{cpu}-{hashlib.sha256(repr(built_with).encode()).hexdigest()[:16]}"
    folder = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir(), "lbaflow", name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    except OSError:
        pass
    # A read-only home: compile afresh in each process rather than fail.
    private = Path(tempfile.mkdtemp(prefix="lbaflow-"))
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    return private


class _Locator(caching.InTreeCacheLocator):
    def get_cache_path(self) -> str:
        return str(cache_folder())


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl


def entry_point(function: Function) -> Function:
    """Called from Python: cached on disk, and releases the GIL."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_ARITHMETIC)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Called from compiled code only."""
    return cast(Function, numba.njit(**_INNER)(function))


def inlined(function: Function) -> Function:
    """As `compiled`, for a function so small or so hot that a call would show."""
    return cast(Function, numba.njit(forceinline=True, **_INNER)(function))


def view(function: Function) -> Function:
    """As `inlined`, for a function that returns part of an array: without reference counts, only a macro can."""
    return cast(Function, numba.njit(inline="always", **_INNER)(function))
