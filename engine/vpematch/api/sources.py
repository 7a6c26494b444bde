"""What a corpus can be made from: paths, and Python's own objects, which become shards."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.readers.base import ReadOptions
from vpematch.stream.decoding import Pipe
from vpematch.stream.shards import ShardStream

DOCS_A_SHARD = 1_000
CELLS_TRIED = 20
FOR_PROSE = "for prose, use Corpus.from_texts(texts)"
ENGLISH = ("en", "xx", "")
"""The languages of Docs that may be English."""


def sources_of(source: Any, options: ReadOptions) -> Iterator[str | Pipe | Shard | ShardStream]:
    """Paths, shards, and the streams of other corpora."""
    used: Counter[str] = Counter()
    for kind, run in groupby(_members(source), kind_of):
        if kind == "path":
            yield from map(_path, run)
        elif kind == "corpus" and not options.reparse:
            yield from (corpus.stream for corpus in run)
        elif kind == "doc":
            yield from _from_docs(run, options, used)
        else:
            # Trees that follow one another are the sentences of one file.
            used[kind] += 1
            name = f"<{kind}>" if used[kind] == 1 else f"<{kind} {used[kind]}>"
            for shard in _shards(kind, run, name, options):
                yield _reparsed(shard, options) if options.reparse else shard


def kind_of(value: Any) -> str:
    """Empty for a collection of sources."""
    if isinstance(value, str) and value.lstrip().startswith("(") and value.rstrip()[-1] == ")":
        return "path" if os.path.exists(value) else "text"  # noqa: PTH110
    if isinstance(value, str | os.PathLike | Pipe):
        return "path"
    if isinstance(value, Shard):
        return "shard"
    if isinstance(value, list) and (hasattr(value, "label") or _is_tagged(value)):
        return "trees"
    if isinstance(getattr(value, "stream", None), ShardStream):
        return "corpus"
    marks = {"fileids": "reader", "to_conll": "graphs", "to_array": "doc"}
    return next((kind for method, kind in marks.items() if hasattr(value, method)), "")


def _is_tagged(sentence: list[Any]) -> bool:
    """Whether it is words with their tags, as NLTK has them, and not pairs of paths."""
    are_pairs = all(
        isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], str) for pair in sentence
    )
    if not (sentence and are_pairs and all(isinstance(tag, str | None) for _, tag in sentence)):
        return False
    # A full stop with its tag would pass for the current folder, twice.
    return not all(own and own.strip("./") and os.path.lexists(own) for own in sentence[0])


def _path(source: Any) -> str | Pipe:
    if isinstance(source, Pipe):
        return source
    # What has several words and no extension is hardly the name of a missing file.
    is_prose = isinstance(source, str) and re.search(r"[a-z]\S? \w+\S?(?: \w|[.?!])", source)
    if is_prose and not re.search(r"\.\w{1,8}$|^\S*[/\\]", source) and not os.path.lexists(source):
        raise InputError(f"there is no file called {source[:50]!r}; {FOR_PROSE}")
    return str(os.fspath(source))


def _members(source: Any) -> Iterator[Any]:
    try:
        kind = kind_of(source)
    except LookupError as error:  # NLTK looks for a corpus's files when it is first touched.
        raise InputError(f"NLTK cannot find this corpus: {error}") from None
    if kind:
        yield source
    elif hasattr(source, "columns"):
        raise InputError(f"a corpus is made from one column of a table; {FOR_PROSE}")
    elif hasattr(source, "dtype") and isinstance(source, Iterable) and not _are_sources(source):
        raise InputError(f"this column does not hold the paths of files; {FOR_PROSE}")
    elif isinstance(source, Iterable):
        for member in source:
            yield from _members(member)
    else:
        raise InputError(f"a corpus cannot be made from a {type(source).__name__}")


def _are_sources(column: Iterable[Any]) -> bool:
    """Whether any of its first cells is a tree, a Doc or a file that exists."""
    kinds = [(kind_of(cell), cell) for cell in islice(column, CELLS_TRIED)]
    return not kinds or any(
        os.path.lexists(cell) if kind == "path" else kind for kind, cell in kinds
    )


def _shards(kind: str, run: Iterable[Any], name: str, options: ReadOptions) -> Iterable[Shard]:
    if kind == "shard":
        return run
    if kind == "corpus":
        return (shard for corpus in run for shard in corpus.stream.shards())
    if kind == "text":
        from vpematch.readers.formats import read_text

        options = replace(options, format=options.format or "brackets")
        return [read_text("\n".join(run), options, name)]
    from vpematch.api.nltk_sources import from_reader, from_trees

    if kind == "reader":
        return (shard for reader in run for shard in from_reader(reader, options.conventions))
    return from_trees(run, name, options.conventions)


def _from_docs(docs: Iterator[Any], options: ReadOptions, used: Counter[str]) -> Iterator[Shard]:
    """Each Doc or Span is a file, named by its place."""
    from vpematch.readers.parsers.reparse import with_tags_of
    from vpematch.readers.parsers.spacy_docs import annotation_of, in_sentences, shard_from_docs

    for (annotation, language), run in groupby(docs, lambda d: (annotation_of(d), d.doc.lang_)):
        needs_parser = annotation != "DEP" or options.reparse
        if needs_parser and language not in ENGLISH and options.parser == ReadOptions.parser:
            raise InputError(
                f"this spaCy Doc is to be parsed, but its language is {language!r} and the default "
                "parser is for English: name another with parser="
            )
        while some := list(islice(run, DOCS_A_SHARD)):
            names = tuple(f"<doc {used['doc'] + place + 1}>" for place in range(len(some)))
            used["doc"] += len(some)
            shard = replace(shard_from_docs(in_sentences(some)), files=names)
            parse = _reparsed(shard, options) if needs_parser else shard
            keeps_tags = annotation == "TAG" and not options.reparse
            yield with_tags_of(shard, parse) if keeps_tags else parse


def _reparsed(shard: Shard, options: ReadOptions) -> Shard:
    from vpematch.readers.parsers.reparse import reparsed

    return replace(reparsed(shard, options), texts=shard.texts)
