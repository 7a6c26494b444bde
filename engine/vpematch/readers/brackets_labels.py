"""Numbering the distinct labels in a run of bytes, exactly and with no Python step per label."""

import numpy as np

from vpematch.arrays import Ints

KEY_BYTES = 8
LOW_BITS = np.uint64(0x0101010101010101)
HIGH_BITS = np.uint64(0x8080808080808080)
GOLDEN_RATIO = 0x9E3779B97F4A7C15
VACANT = np.uint64(0xFFFFFFFFFFFFFFFF)  # No UTF-8 holds the byte FF.
FEW = 64
MOST_KEYS_PER_LABEL = 8


def number_labels(letters: bytearray, starts: Ints, keys_used: int = 0) -> tuple[Ints, list[bytes]]:
    """Each label's code, and each code's bytes. A label runs from its start to the next NUL.

    A label's first eight bytes are its key. A longer label is the pair of that key's code and the
    code of its remainder. Two codes may have the same bytes.
    """
    if len(starts) < FEW or keys_used == MOST_KEYS_PER_LABEL:
        labels = [bytes(letters[start : letters.index(0, start)]) for start in starts.tolist()]
        return np.arange(len(labels)), labels
    keys, longer = _first_keys(letters, starts)
    codes, distinct = _number_keys(keys)
    heads = distinct.view("S8").tolist()
    tail_codes, tails = number_labels(letters, starts.take(longer) + KEY_BYTES, keys_used + 1)
    pair_codes, pairs = _number_keys((codes.take(longer) << 32 | tail_codes).view(np.uint64))
    codes[longer] = pair_codes + len(heads)
    halves = zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), strict=True)
    whole = [heads[head] + tails[tail] for head, tail in halves]
    # No row is left with the code of a mere beginning, which may end inside a character.
    return codes, [head if len(head) < KEY_BYTES else whole[0] for head in heads] + whole


def _first_keys(letters: bytearray, starts: Ints) -> tuple[Ints, Ints]:
    """Up to eight bytes from each start, and which labels have not ended by then."""
    windows = np.ndarray(len(letters) - KEY_BYTES + 1, "<u8", letters, strides=(1,))
    keys = windows[starts]
    nuls = (keys - LOW_BITS) & ~keys & HIGH_BITS  # The lowest bit set is in the first NUL.
    keys &= nuls ^ (nuls - np.uint64(1))
    return keys, np.flatnonzero(nuls == 0)


def _number_keys(keys: Ints, multiplier: int = GOLDEN_RATIO) -> tuple[Ints, Ints]:
    """Each key's code, and each code's key: `np.unique` by hashing, several times quicker."""
    bits = max(len(keys) // 4, FEW).bit_length()
    slots = ((keys * np.uint64(multiplier)) >> np.uint64(64 - bits)).view(np.int64)
    table = np.full(1 << bits, VACANT)
    table[slots] = keys
    ousted = np.flatnonzero(table.take(slots) != keys)
    taken = np.flatnonzero(table != VACANT)
    code_of_slot = np.empty(len(table), np.int64)
    code_of_slot[taken] = np.arange(len(taken))
    codes, distinct = code_of_slot.take(slots), table.take(taken)
    if not len(ousted):
        return codes, distinct
    later_codes, later = _number_keys(keys.take(ousted), multiplier * GOLDEN_RATIO % 2**64)
    codes[ousted] = later_codes + len(taken)
    return codes, np.concatenate([distinct, later])
