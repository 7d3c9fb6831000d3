"""Handing Numba a function that works on arrays. For those on addresses, see `native`."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit(**options)`, cached on disk where some folder can take the cache."""

    def decorate(function: Function) -> Function:
        try:
            dispatcher = njit(cache=True, **options)(function)
        except RuntimeError:
            # As in a read-only container. The shared temporary folder would not do instead:
            # the cache holds pickles and machine code, which another user could plant there.
            dispatcher = njit(**options)(function)
        return cast(Function, dispatcher)

    return decorate
