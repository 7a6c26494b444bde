"""Which leaves are words, by a family's conventions."""

import numpy as np

from vpematch.arrays import Ints, Mask, marks, ranges
from vpematch.corpus.categories import codes_named
from vpematch.corpus.conventions import Conventions, Names
from vpematch.corpus.strings import Strings


def named(label: Strings, names: Names) -> Ints:
    """The rows whose label fits one of a table's names."""
    codes = [code for name in names for code in codes_named(label.vocabulary, name)]
    if len(codes) < 2:
        return (label.codes == codes[0]).nonzero()[0] if codes else np.zeros(0, np.intp)
    return marks(np.array(codes), len(label.vocabulary)).take(label.codes).nonzero()[0]


def word_mask(label: Strings, parent: Ints, end: Ints, is_leaf: Mask, table: Conventions) -> Mask:
    is_word, apart = is_leaf.copy(), named(label, table.apart)
    empty = apart if table.empty == table.apart else named(label, table.empty)
    is_word[empty] = False
    for tag, leaves in table.overt:
        tagged = empty.take(named(label.take(parent.take(empty)), (tag,)))
        overt = tagged.take(named(label.take(tagged).compact(), leaves))
        is_word[overt] = is_leaf.take(overt)
    is_word[ranges(apart + 1, end.take(apart))] = False
    return is_word
