"""A corpus: where the API starts."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vpematch.corpus.shard import Shard
from vpematch.errors import InputError
from vpematch.readers.base import ReadOptions
from vpematch.resources import PATTERNS
from vpematch.stream.shards import ShardStream

if TYPE_CHECKING:
    from vpematch.api.packs import PackSpec
    from vpematch.api.results import Results
    from vpematch.learn.fitting import Fit
    from vpematch.learn.scoring import Scores


class Corpus:
    """Trees to search.

    `source` is a path, bracketed trees in a string, an `nltk.Tree`, an NLTK corpus reader, a spaCy
    `Doc`, or an iterable of these. With `keep`, the trees stay in memory after the first search.
    Notes, such as of skipped trees, go to `tell`. The other options are the command's.
    """

    def __init__(
        self,
        source: Any,
        *,
        format: str | None = None,
        encoding: str = ReadOptions.encoding,
        skip_bad: bool = False,
        parser: str | None = None,
        cache: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
        keep: bool = True,
        progress: Callable[[int, int], None] | None = None,
        tell: Callable[[str], None] = warnings.warn,
    ) -> None:
        options = ReadOptions(format, encoding, skip_bad, parser or ReadOptions.parser)
        sources = list(_sources(source, options))
        self.tell = tell

        def stream(paths: list[Any]) -> ShardStream:
            return ShardStream(paths, options, cache, jobs, scheduler, progress, keep)

        if any(isinstance(own, Shard) for own in sources):
            parts = ([own] if isinstance(own, Shard) else stream([own]).shards() for own in sources)
            self.stream = ShardStream.of([shard for part in parts for shard in part], jobs)
            self.stream.inputs += (PATTERNS / "sample").iterdir()  # Its shards bear other names.
        else:
            self.stream = stream(sources)

    @classmethod
    def from_text(cls, text: str, format: str | None = None, parser: str | None = None) -> Corpus:
        """The contents of a file in any input format, raw text included."""
        from vpematch.readers.formats import read_text

        return cls(read_text(text, ReadOptions(format, parser=parser or ReadOptions.parser)))

    @classmethod
    def sample(cls) -> Corpus:
        """The small corpus that ships with the package."""
        return cls(sample_shards())

    def search(self, pattern: str, *, all_ways: bool = False, view: str | None = None) -> Results:
        """The nodes that match one pattern."""
        from vpematch.api.query import Search, SearchSet
        from vpematch.api.results import Results
        from vpematch.language.load import load_pattern

        program = load_pattern(pattern)
        search = Search(program, list(program.rules.values()))
        return Results(
            self, SearchSet([search], "all" if all_ways else "first", view), pattern, False
        )

    def run(
        self,
        *packs: PackSpec,
        rule: str | None = None,
        all_ways: bool = False,
        view: str | None = None,
        **reranking: Any,
    ) -> Results:
        """Each pack's accepted candidates, and the matches of each file of plain rules.

        A pack is a bundled name, a file or folder, or a pattern file's text; the default is all
        the bundled ones. `reranking` takes `model`, `threshold`, `rules_only` and `neural`.
        """
        from vpematch.api.packs import load_packs, searches
        from vpematch.api.query import SearchSet
        from vpematch.api.results import Results

        programs = load_packs(packs)
        chosen = searches(programs, self.stream, rule, reranking)
        title = rule or ", ".join(program.name for program in programs)
        return Results(self, SearchSet(chosen, "all" if all_ways else "first", view), title)

    def fit(
        self, pack: PackSpec, *gold: str | os.PathLike[str], folds: int = 5, subset: bool = False
    ) -> Fit:
        """Fit a pack's reranker. The result has the `model` and its cross-validated `scores`."""
        from vpematch.api.packs import labelled, one_pack
        from vpematch.learn.fitting import fit

        return fit(one_pack(pack), labelled(self.stream, gold, subset), folds)

    def score(
        self, pack: PackSpec, *gold: str | os.PathLike[str], subset: bool = False, **reranking: Any
    ) -> Scores:
        """Each rule, the verdict and the reranker against gold files."""
        from vpematch.api.packs import labelled, one_pack
        from vpematch.learn.judge import Judge
        from vpematch.learn.scoring import score

        return score(Judge.open(one_pack(pack), **reranking), labelled(self.stream, gold, subset))

    def parse(self, folder: str | os.PathLike[str], *, to: str = "conllu") -> list[Path]:
        """Save each file's trees in a folder, as `conllu` or `iob`, and give the files' paths.

        A file that has been corrected since an earlier call is kept, and named in an error once
        the others are saved.

            Corpus("novels", keep=False).parse("parsed")
            Corpus("parsed").search("VP < MD")
        """
        from vpematch.api.parsing import save_parses

        return save_parses(self.stream, Path(folder), to, self.tell)


def sample_shards() -> list[Shard]:
    """Its files are called `sample/NAME`, wherever the package is installed."""
    shards = ShardStream([PATTERNS / "sample"], cache=False).shards()
    return [replace(s, files=tuple(f"sample/{Path(f).name}" for f in s.files)) for s in shards]


def _sources(source: Any, options: ReadOptions) -> Iterator[str | Shard]:
    if isinstance(source, str) and source.lstrip().startswith("(") and source.rstrip()[-1] == ")":
        from vpematch.readers.formats import read_text

        options = replace(options, format=options.format or "brackets")
        yield source if os.path.exists(source) else read_text(source, options)  # noqa: PTH110
    elif isinstance(source, str | os.PathLike | Shard):
        yield source if isinstance(source, Shard) else os.fspath(source)
    else:
        yield from _objects(source, options)


def _objects(source: Any, options: ReadOptions) -> Iterator[str | Shard]:
    from vpematch.api import sources

    if sources.is_reader(source):
        yield from sources.from_reader(source)
        return
    members = [source] if sources.converter(source) else source
    if not isinstance(members, Iterable):
        raise InputError(f"a corpus cannot be made from a {type(source).__name__}")
    for convert, run in groupby(members, sources.converter):
        yield from (convert or partial(_each, options=options))(run)


def _each(members: Iterable[Any], options: ReadOptions) -> Iterator[str | Shard]:
    for member in members:
        yield from _sources(member, options)
