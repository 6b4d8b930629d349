"""Compiled kernels: cached on disk, announced, and not charged to any time limit.

Importing this module imports numba, so import a module of kernels on first use. numba's cache
does not notice edits to other files, so a kernel calls only the kernels of its own file.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from .budget import clock, uncharged

with uncharged():
    import numba
    from numba.core import event
    from numba.extending import intrinsic

_Function = TypeVar("_Function", bound=Callable[..., Any])


@overload
def kernel(function: _Function, /) -> _Function: ...
@overload
def kernel(**options: Any) -> Callable[[_Function], _Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit` without the GIL, as ``@kernel`` or ``@kernel(fastmath=True)``."""
    if function is None:
        return lambda function: cast(Any, kernel)(function, **options)
    try:
        return numba.njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # numba found no folder that it can write its cache to
        return numba.njit(nogil=True, **options)(function)


def _popcount(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return numba.int64(numba.uint64), emit


def _trailing_zeros(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), emit


# Both take a uint64 and give an int64, inside kernels only.
popcount: Callable[[Any], int] = intrinsic(_popcount)
trailing_zeros: Callable[[Any], int] = intrinsic(_trailing_zeros)


class _StopClock(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        clock.pause()

    def on_end(self, _: Any) -> None:
        clock.resume()


class _Announce(event.Listener):  # type: ignore[misc]
    announced = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("embedlab.") and not self.announced:
            self.announced = True
            print(
                "embedlab: compiling kernels on first use; this does not count against time limits",
                file=sys.stderr,
                flush=True,
            )

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compiler_lock", _StopClock())
event.register("numba:compile", _Announce())
