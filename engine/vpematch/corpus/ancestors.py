"""Climbing trees that are given as each node's parent, in steps that double."""

import numpy as np

from vpematch.arrays import Ints, Mask


def climb(parent: Ints, skipped: Mask) -> Ints:
    """Each node or, if it is skipped, its nearest ancestor that is not. Roots are never skipped."""
    top = np.where(skipped & (parent >= 0), parent, np.arange(len(parent)))
    moving = skipped.nonzero()[0]
    while len(moving):
        higher = top.take(top.take(moving))
        moved = higher != top.take(moving)
        top[moving] = higher
        moving = moving[moved]
    return top
