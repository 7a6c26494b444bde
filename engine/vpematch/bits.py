"""Sets of slots as the bits of an integer, so that one operation moves or filters them all."""

from typing import TypeAlias

import numpy as np

from vpematch.arrays import Ints, Mask

Bits: TypeAlias = int


def packed(mask: Mask) -> Bits:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def unpacked(bits: Bits, size: int) -> Mask:
    octets = np.frombuffer(bits.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(octets, count=size, bitorder="little").view(bool)


def bits_of(slots: Ints, size: int) -> Bits:
    if not len(slots):
        return 0
    mask = np.zeros(size, bool)
    mask[slots] = True
    return packed(mask)


def slots_of(bits: Bits) -> Ints:
    return unpacked(bits, bits.bit_length()).nonzero()[0]


def moved(bits: Bits, stride: int) -> Bits:
    return bits << stride if stride > 0 else bits >> -stride


def flooded(bits: Bits, open_slots: Bits, stride: int) -> Bits:
    """With all that any number of strides reach, each from an open slot. The stride doubles."""
    while (more := bits | moved(bits & open_slots, stride)) != bits:
        bits, open_slots, stride = more, open_slots & moved(open_slots, -stride), 2 * stride
    return bits
