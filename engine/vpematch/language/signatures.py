"""What each function of the expression language takes and gives."""

from vpematch.corpus.features import LISTS
from vpematch.corpus.schema import WORD_ATTRIBUTES

NODE, TEXT, NUMBER, TRUTH, SPAN = "node", "text", "number", "truth", "span"
METADATA = "metadata"
"""Text that serves as a number too, wherever it meets one."""

WORD_STRINGS = ("word", "tag", *(name for name, kind in WORD_ATTRIBUTES.items() if kind == TEXT))

ATTRIBUTES = {
    **dict.fromkeys(("label", "category", "text", *WORD_STRINGS), TEXT),
    **dict.fromkeys(("width", "token", "end", "sentence", "depth", "children"), NUMBER),
    **dict.fromkeys(("parent", "head", "first", "last", "next", "previous", "governor"), NODE),
    **dict.fromkeys(("file", "document", "sentence_id"), TEXT),
    "root": NODE,
    **WORD_ATTRIBUTES,
}

YIELDING = ("document", "sentence_id", "multiword")
"""Attributes that give way to a rule of the same name, which older pattern files may have."""

KEYED = {"meta": METADATA, **dict.fromkeys(LISTS, TEXT)}
"""Families of attributes whose names the input chooses: `x.meta.genre` is `meta(x, "genre")`."""

# The last member is the result.
FUNCTIONS: dict[str, tuple[str, ...]] = {
    **{name: (NODE, result) for name, result in ATTRIBUTES.items()},
    **{name: (NODE, TEXT, result) for name, result in KEYED.items()},
    "neighbour": (NODE, NUMBER, NODE),
    "leaf": (NODE, NUMBER, NODE),
    "distance": (NODE, NODE, NUMBER),
    "span": (NODE, NODE, SPAN),
    "shared": (NODE, NODE, NUMBER),
    "lower": (TEXT, TEXT),
    "length": (TEXT, NUMBER),
    "prefix": (TEXT, NUMBER, TEXT),
    "suffix": (TEXT, NUMBER, TEXT),
    **dict.fromkeys(("inflect", "uninflect", "cased"), (TEXT, TEXT, TEXT)),
    "not": (TRUTH, TRUTH),
    **dict.fromkeys(("abs", "log", "rank"), (NUMBER, NUMBER)),
    **dict.fromkeys(("-", "*", "/", "min", "max"), (NUMBER, NUMBER, NUMBER)),
    **dict.fromkeys(("<", ">", "<=", ">="), (NUMBER, NUMBER, TRUTH)),
}

STATISTICS = ("frequency", "llr")

SIZES = ("sentences", "words")
"""What a `measure` knows of a part of the corpus, beside the counts of matches."""

SUPPLIED = {"score": NUMBER, "accepted": TRUTH}
"""What a stage's `report` lines, and later stages, know of a candidate."""
