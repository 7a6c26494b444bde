"""Making a parser from a grammar. Its tables are slow to build, so they are kept."""

import zlib
from typing import Any

from lark import Lark, Transformer

from vpematch.resources import pickle_file


def lalr_parser(grammar: str, goal: str, builder: Transformer[Any, Any] | None = None) -> Lark:
    # Two versions that shared one file would each rebuild it at every turn.
    tables = pickle_file(f"{goal}-{zlib.crc32(grammar.encode()):x}", "tables")
    kept = str(tables) if tables else False
    return Lark(grammar, parser="lalr", start=goal, transformer=builder, cache=kept)
