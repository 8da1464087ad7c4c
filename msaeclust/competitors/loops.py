"""Numba's compiler, for the loops that visit one row or pair at a time."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numba


def compile_loop[Loop: Callable[..., object]](*fastmath: str) -> Callable[[Loop], Loop]:
    """`numba.njit` with these liberties in rounding. It caches the code where it may write."""

    def decorate(loop: Loop) -> Loop:
        njit = partial(numba.njit, nogil=True, fastmath=set(fastmath) or False)
        try:
            return cast(Loop, njit(cache=True)(loop))
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            return cast(Loop, njit()(loop))

    return decorate
