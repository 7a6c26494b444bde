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

from vpematch.api.options import known_view, one_of, whole_number
from vpematch.api.results import Results, Searched
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError, VpematchError
from vpematch.readers import FORMATS
from vpematch.readers.base import ReadOptions
from vpematch.resources import PATTERNS
from vpematch.stream.shards import ShardStream

if TYPE_CHECKING:
    from vpematch.api.packs import ModelSpec, PackSpec
    from vpematch.learn.fitting import Fit
    from vpematch.learn.scoring import Scores


class Corpus(Searched):
    """Trees to search.

    `source` is a path, bracketed trees in a string, an `nltk.Tree`, an NLTK corpus reader, a spaCy
    `Doc`, another `Corpus`, or an iterable of these. With `keep`, the trees stay in memory after the first search.
    Notes, such as of skipped trees, go to `tell`. The other options are the command's.

    >>> vpematch.Corpus("(S (NP (PRP I)) (VP (MD can)))").search("VP < MD").count()
    1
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
        one_of("format", format, FORMATS)
        jobs = None if jobs is None else whole_number("jobs", jobs)
        sources = list(_sources(source, options))

        def stream(paths: list[Any]) -> ShardStream:
            return ShardStream(paths, options, cache, jobs, scheduler, progress, keep)

        if all(isinstance(own, str) for own in sources):
            super().__init__(stream(sources), tell)
            return
        parts = [stream([own]) if isinstance(own, str) else own for own in sources]
        shards = ([own] if isinstance(own, Shard) else own.shards() for own in parts)
        super().__init__(ShardStream.of([shard for own in shards for shard in own], jobs), tell)
        self.stream.inputs = [f for own in parts if not isinstance(own, Shard) for f in own.inputs]

    @classmethod
    def from_text(cls, text: str, format: str | None = None, parser: str | None = None) -> Corpus:
        """The contents of a file in any input format, raw text included."""
        from vpematch.readers.formats import read_text

        return cls(read_text(text, ReadOptions(format, parser=parser or ReadOptions.parser)))

    @classmethod
    def sample(cls) -> Corpus:
        """The small corpus that ships with the package."""
        stream = ShardStream([PATTERNS / "sample"], cache=False)
        # Its files are called `sample/NAME`, wherever the package is installed.
        corpus = cls(
            replace(shard, files=tuple(f"sample/{Path(file).name}" for file in shard.files))
            for shard in stream.shards()
        )
        corpus.stream.inputs = stream.inputs
        return corpus

    def search(self, pattern: str, *, all_ways: bool = False, view: str | None = None) -> Results:
        """The nodes that match one pattern."""
        from vpematch.api.query import Search, SearchSet
        from vpematch.language.load import load_pattern

        if not isinstance(pattern, str):
            raise VpematchError(f"a pattern is given as a string, not as {type(pattern).__name__}")
        program = load_pattern(pattern)
        search = Search(program, list(program.rules.values()))
        query = SearchSet([search], "all" if all_ways else "first", known_view(view))
        return Results(self, query, pattern, False)

    def run(
        self,
        *packs: PackSpec,
        rule: str | None = None,
        all_ways: bool = False,
        view: str | None = None,
        model: ModelSpec = None,
        threshold: float | None = None,
        rules_only: bool = False,
        neural: bool = False,
    ) -> Results:
        """Each pack's accepted candidates, and the matches of each file of plain rules.

        A pack is a `Pack`, a bundled name, a file or folder, or a pattern file's text; the default
        is all the bundled ones. Files are loaded again only if they have changed.

        >>> vpematch.Corpus.sample().run("vpe", "vpc", rules_only=True).counts()
        {'vpe': ..., 'vpc': ...}
        """
        from vpematch.api.packs import load, load_each, refuse_reranking
        from vpematch.api.searches import Runnable, results_of

        loaded = load_each(packs, rules_only=rules_only or model is not None or bool(rule))
        judging = [pack for pack in loaded if pack.has_candidates and not rule]
        if not judging:
            refuse_reranking(model, threshold, neural)
        if len(judging) > 1 and model is not None:
            raise VpematchError("a model belongs to one pack: name it, as in --patterns vpe")
        reranked = partial(load, model=model, threshold=threshold, rules_only=rules_only)
        loaded = [reranked(pack, neural=neural) if pack in judging else pack for pack in loaded]
        return results_of(
            self, [Runnable(p.program, p.judge) for p in loaded], rule, all_ways, view
        )

    def fit(
        self, pack: PackSpec, *gold: str | os.PathLike[str], folds: int = 5, subset: bool = False
    ) -> Fit:
        """Fit a pack's reranker. The result has the `model` and its cross-validated `scores`."""
        from vpematch.api.packs import load
        from vpematch.learn.fitting import fit

        return fit(load(pack, rules_only=True).program, self._labelled(gold, subset), folds)

    def score(
        self, pack: PackSpec, *gold: str | os.PathLike[str], subset: bool = False, **reranking: Any
    ) -> Scores:
        """Each rule, the verdict and the reranker against gold files."""
        from vpematch.api.packs import load
        from vpematch.learn.judge import Judge
        from vpematch.learn.scoring import score

        return score(
            Judge.open(load(pack, rules_only=True).program, **reranking),
            self._labelled(gold, subset),
        )

    def _labelled(self, gold: Any, subset: bool) -> Any:
        from vpematch.learn.examples import Labelled
        from vpematch.learn.gold import Gold

        return [Labelled(self.stream, Gold(*gold), subset=subset)]

    def parse(self, folder: str | os.PathLike[str], *, to: str = "conllu") -> list[Path]:
        """Save each file's trees in a folder, as `conllu` or `iob`, and give the files' paths.

        A file that has been corrected since an earlier call is kept, and named in an error once
        the others are saved.

            Corpus("novels", keep=False).parse("parsed")
            Corpus("parsed").search("VP < MD")
        """
        from vpematch.api.parsing import save_parses

        return save_parses(self.stream, Path(folder), to, self.tell)


def _sources(source: Any, options: ReadOptions) -> Iterator[str | Shard | ShardStream]:
    if isinstance(source, str) and source.lstrip().startswith("(") and source.rstrip()[-1] == ")":
        from vpematch.readers.formats import read_text

        options = replace(options, format=options.format or "brackets")
        yield source if os.path.exists(source) else read_text(source, options)  # noqa: PTH110
    elif isinstance(source, str | os.PathLike | Shard):
        yield source if isinstance(source, Shard) else os.fspath(source)
    elif isinstance(source, Corpus):
        yield source.stream
    else:
        yield from _objects(source, options)


def _objects(source: Any, options: ReadOptions) -> Iterator[str | Shard | ShardStream]:
    from vpematch.api import sources

    if sources.is_reader(source):
        yield from sources.from_reader(source)
        return
    members = [source] if sources.converter(source) else source
    if not isinstance(members, Iterable):
        raise InputError(f"a corpus cannot be made from a {type(source).__name__}")
    for convert, run in groupby(members, sources.converter):
        yield from (convert or partial(_each, options=options))(run)


def _each(members: Iterable[Any], options: ReadOptions) -> Iterator[str | Shard | ShardStream]:
    for member in members:
        yield from _sources(member, options)
