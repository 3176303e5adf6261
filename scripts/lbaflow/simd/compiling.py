"""How our functions are compiled, and where the machine code is kept."""

import atexit
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import llvmlite.binding
import numba.extending
import platformdirs
from numba.core import caching, codegen, serialize
from numba.core.runtime import rtsys

from lbaflow.files import atomic
from lbaflow.sources import source_hash

COMPILED = ("simd", "families", "observation/kernel.py", "observation/quantities.py", "surrogate", "population", "mcmc")
"""Where compiled code lies."""

_CONFIG: Any = numba.config
_COMMON: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
# Without reference counts, passing arrays is free and threads do not contend. Such code cannot allocate.
_INNER: dict[str, Any] = {**_COMMON, "_nrt": False, "no_cpython_wrapper": True}


@cache
def cache_folder() -> Path:
    """Named by all that the machine code depends on: numba alone misses an edit to a callee in another file."""
    cpu = _CONFIG.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    features = _CONFIG.CPU_FEATURES or codegen.get_host_cpu_features()
    built_with = (source_hash(*COMPILED), numba.__version__, sys.version_info[:2], features)
    name = f"{cpu}-{hashlib.sha256(repr(built_with).encode()).hexdigest()[:16]}"
    folder = Path(_CONFIG.CACHE_DIR or platformdirs.user_cache_dir(), "lbaflow", name)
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
    _locator_classes = [_Locator]  # noqa: RUF012


class _CacheFiles:
    """A file for each signature, with a checksum.

    numba's own has an index that processes can overwrite for one another, and would run damaged machine code.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def _path(self, key: object) -> Path:
        return cache_folder() / f"{self._name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"

    def save(self, key: object, data: object) -> None:
        content = serialize.dumps(data)
        with suppress(OSError), atomic(self._path(key)) as partial:
            partial.write_bytes(hashlib.sha256(content).digest() + content)

    def load(self, key: object) -> object:
        with suppress(OSError):
            stored = self._path(key).read_bytes()
            if stored[:32] == hashlib.sha256(stored[32:]).digest():
                return pickle.loads(stored[32:])
        return None


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CacheFiles(self._impl.filename_base)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba's own first imports all that it can compile, which costs every job half a second."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def entry_point[Function: Callable[..., Any]](function: Function) -> Function:
    """Called from Python: cached on disk, and releases the GIL."""
    dispatcher: Any = numba.njit(nogil=True, **_COMMON)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Called from compiled code only."""
    # Unless it is set, numba takes `forceinline` from whichever caller is compiled first.
    return cast(Function, numba.njit(forceinline=False, **_INNER)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, for a function so small or so hot that a call would show."""
    return cast(Function, numba.njit(forceinline=True, **_INNER)(function))


def macro[Function: Callable[..., Any]](function: Function) -> Function:
    """Pasted into its caller before compiling. Without reference counts, only a macro can return part of an array.

    It also saves compile time near the top of the call tree, where each compiled level optimises all below it again.
    """
    return cast(Function, numba.njit(inline="always", **_INNER)(function))


def dispatched(name: str) -> Any:
    """For compiled code: calls, inlined, the method of that name of its first argument, a named tuple."""

    def call(owner: Any, *arguments: Any) -> Any:
        raise NotImplementedError("only compiled code can call this")

    options: Any = {"forceinline": True, **_INNER}

    @numba.extending.overload(call, jit_options=options, strict=False)
    def choose(owner: Any, *arguments: Any) -> Any:
        return getattr(owner.instance_class, name)

    return call


def intrinsic(typer: Callable[..., Any]) -> Any:
    """numba's, for code that emits LLVM itself. Callers leave out the typer's first argument."""
    return numba.extending.intrinsic(typer)
