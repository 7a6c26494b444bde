"""Numbering the distinct labels in a run of bytes, exactly and with no Python step per label.

Labels are found in `letters`, where each runs from its start to the next NUL. A label's key is its
first eight bytes, as a number.
"""

import numpy as np

from vpematch.arrays import Ints

KEY_BYTES = 8
GOLDEN_RATIO = 0x9E3779B97F4A7C15
VACANT = np.uint64(0xFFFFFFFFFFFFFFFF)  # No UTF-8 holds the byte FF.
FEW = 64
MOST_KEYS_PER_LABEL = 8


def label_keys(letters: bytearray, starts: Ints) -> tuple[Ints, Ints]:
    """Each label's key, and which labels have not ended within it. Needs 16 bytes to spare."""
    aligned = np.frombuffer(letters, "<u8", len(letters) // KEY_BYTES)
    word, shift = starts >> 3, ((starts & 7) << 3).view(np.uint64)
    keys = aligned.take(word)
    keys >>= shift
    rest = aligned[1:].take(word)
    rest <<= np.subtract(np.uint64(64), shift, out=shift)
    keys |= rest
    nuls = (keys.view(np.uint8) == 0).view("<u8")
    up_to_first_nul = np.subtract(nuls, np.uint64(1), out=rest)
    up_to_first_nul ^= nuls
    keys &= up_to_first_nul
    return keys, np.flatnonzero(nuls == 0)


def number_labels(
    letters: bytearray, starts: Ints, keys: Ints, longer: Ints, keys_used: int = 1
) -> tuple[Ints, list[bytes]]:
    """Each label's code, and each code's bytes. Two codes may have the same bytes.

    A longer label is the pair of its key's code and the code of its remainder.
    """
    codes, distinct = _number_keys(keys)
    heads = distinct.view("S8").tolist()
    if not len(longer):
        return codes, heads
    rests = starts.take(longer).astype(np.intp) + KEY_BYTES
    if len(rests) < FEW or keys_used == MOST_KEYS_PER_LABEL:
        tails = [bytes(letters[rest : letters.index(0, rest)]) for rest in rests.tolist()]
        tail_codes = np.arange(len(tails))
    else:
        tail_codes, tails = number_labels(
            letters, rests, *label_keys(letters, rests), keys_used + 1
        )
    pairs = (codes.take(longer) << 32 | tail_codes).view(np.uint64)
    pair_codes, pairs = _number_keys(pairs.byteswap())
    codes[longer] = pair_codes + len(heads)
    pairs = pairs.byteswap()
    halves = zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), strict=True)
    whole = [heads[head] + tails[tail] for head, tail in halves]
    # No label is left with the code of a mere beginning, which may end inside a character.
    return codes, [head if len(head) < KEY_BYTES else whole[0] for head in heads] + whole


def _number_keys(keys: Ints) -> tuple[Ints, Ints]:
    """Each key's code, and each code's key, in the order of their bytes: a quicker `np.unique`."""
    slots, table = _hash(keys, GOLDEN_RATIO)
    taken = np.flatnonzero(table != VACANT)
    taken = taken.take(table.take(taken).byteswap().argsort())
    code_of_slot = np.empty(len(table), np.intp)
    code_of_slot[taken] = np.arange(len(taken))
    return code_of_slot.take(slots, out=slots, mode="wrap"), table.take(taken)


def _hash(keys: Ints, multiplier: int) -> tuple[Ints, Ints]:
    """A table of the distinct keys, and the slot of each key in it."""
    bits = max(len(keys) // 8, FEW).bit_length()
    slots = keys * np.uint64(multiplier)
    slots = np.right_shift(slots, np.uint64(64 - bits), out=slots).view(np.int64)
    table = np.full(1 << bits, VACANT)
    table[slots] = keys
    ousted = np.flatnonzero(table.take(slots) != keys)
    if not len(ousted):
        return slots, table
    later_slots, later_table = _hash(keys.take(ousted), multiplier * GOLDEN_RATIO % 2**64)
    slots[ousted] = later_slots + len(table)
    return slots, np.concatenate([table, later_table])
