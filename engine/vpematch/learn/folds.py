"""Cutting examples into blocks that are near enough independent, for folds and the bootstrap."""

import zlib

import numpy as np

from vpematch.arrays import Ints, offsets, run_starts
from vpematch.learn.examples import Sites


def blocks(sites: Sites, pieces: int) -> Ints:
    """Each site's document, or its part of one that is more than a `pieces`th of the whole.

    The views of a document go together. The order of the corpus makes no difference.
    """
    documents = sites.document.map(_shuffled_name).codes.astype(np.int64)
    sentences, place = np.unique(documents << 32 | sites.sentence, return_inverse=True)
    document = sentences >> 32
    sizes = np.bincount(document)
    parts = -(-sizes * pieces // max(len(sentences), 1))
    rank = np.arange(len(sentences)) - offsets(sizes).take(document)
    rank = rank.take(_kept_with(sites, place, document, pieces))
    block = offsets(parts).take(document) + rank * parts.take(document) // sizes.take(document)
    return np.unique(block, return_inverse=True)[1].take(place)


def _kept_with(sites: Sites, place: Ints, document: Ints, pieces: int) -> Ints:
    """For each sentence, the first of its `part`, so that no cut falls within one.

    In a part that is itself too long, each sentence stands for itself.
    """
    part = document << 32
    np.maximum.at(part, place, part.take(place) + sites.part.clip(0))
    # A view that marks no documents may have sites in sentences where the others have none.
    starts = np.flatnonzero(run_starts(np.maximum.accumulate(part)))
    sizes = np.diff(starts, append=len(part))
    is_long = sizes * pieces > len(part)
    return np.where(is_long.repeat(sizes), np.arange(len(part)), starts.repeat(sizes))


def _shuffled_name(name: str) -> str:
    return f"{zlib.crc32(name.encode(errors='replace')):08x} {name}"


def assign_folds(sites: Sites, count: int) -> Ints:
    """Each site's fold. Blocks are dealt out so as to even up gold items first, then sizes."""
    block = blocks(sites, 2 * count)
    sizes = np.bincount(block)
    items = np.bincount(block, sites.wanted)
    loads = np.zeros((2, count))
    fold = np.zeros(len(sizes), int)
    for chosen in np.lexsort((-sizes, -items)).tolist():
        fold[chosen] = np.lexsort(loads)[0] if items[chosen] else loads[0].argmin()
        loads[:, fold[chosen]] += sizes[chosen], items[chosen]
    return fold.take(block)
