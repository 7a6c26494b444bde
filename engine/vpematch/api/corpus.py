"""A corpus: where the API starts."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import inf
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from vpematch.api.query import Search, SearchSet
from vpematch.api.results import Results
from vpematch.api.rewriting import Rewriting
from vpematch.api.searched import Searched
from vpematch.api.sources import sources_of
from vpematch.arguments import known_jobs, known_view, one_of, path_text, string
from vpematch.corpus.conventions import chosen_table
from vpematch.corpus.shard import Shard
from vpematch.errors import VpematchError
from vpematch.readers import FORMATS
from vpematch.readers.base import ReadOptions
from vpematch.resources import PATTERNS
from vpematch.stream.decoding import Pipe
from vpematch.stream.shards import ShardStream

if TYPE_CHECKING:
    from vpematch.api.learning import Fit, Scores
    from vpematch.api.packs import ModelSpec, PackSpec
    from vpematch.learn.examples import Labelled
    from vpematch.learn.gold import Gold

TableSpec: TypeAlias = "str | os.PathLike[str]"
GoldSpec: TypeAlias = "str | os.PathLike[str] | Gold"


class Corpus(Searched):
    """Trees to search.

    `source` is a path, bracketed trees in a string, an `nltk.Tree`, an NLTK corpus reader, a spaCy
    `Doc`, another `Corpus`, or an iterable of these. With `keep`, the trees stay in memory after
    the first search. Notes, such as of skipped trees, go to `tell`. The other options are the
    command's.

    >>> vpematch.Corpus("(S (NP (PRP I)) (VP (MD can)))").search("VP < MD").count()
    1
    """

    def __init__(
        self,
        source: Any,
        *,
        format: str | None = None,
        encoding: str | None = None,
        skip_bad: bool = False,
        parser: str | None = None,
        reparse: bool = False,
        conventions: str | os.PathLike[str] | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
        meta: TableSpec | Sequence[TableSpec] = (),
        cache: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
        keep: bool = True,
        progress: Callable[[int, int], None] | None = None,
        tell: Callable[[str], None] = warnings.warn,
    ) -> None:
        parser = string("a parser", parser or ReadOptions.parser)
        encoding = string("an encoding", encoding or ReadOptions.encoding)
        columns = (name and string("a column's name", name) for name in (text_column, id_column))
        options = ReadOptions(format, encoding, skip_bad, parser, reparse, *columns)
        options = replace(options, conventions=chosen_table(conventions))
        one_of("format", format, FORMATS)
        self._jobs = known_jobs(jobs)
        sources = list(sources_of(source, options))

        def stream(paths: list[Any]) -> ShardStream:
            return ShardStream(paths, options, cache, jobs, scheduler, progress, keep)

        self._parser = parser
        paths = [own for own in sources if isinstance(own, str | Pipe)]
        if len(paths) == len(sources):
            super().__init__(stream(paths), tell)
        else:
            parts = [stream([own]) if isinstance(own, str | Pipe) else own for own in sources]
            super().__init__(ShardStream.of(parts, jobs), tell)
            streams = (own for own in parts if not isinstance(own, Shard))
            self.stream.inputs = [file for own in streams for file in own.inputs]
        for table in meta if isinstance(meta, list | tuple) else [meta] * (meta is not None):
            from vpematch.api.meta_table import describe

            describe(self.stream, Path(path_text("a table of metadata", table)), tell)

    @classmethod
    def from_text(cls, text: str, format: str | None = None, parser: str | None = None) -> Corpus:
        """The contents of a file in any input format, raw text included.

        >>> vpematch.Corpus.from_text("Dogs/NNS bark/VBP", "tagged").search("VBP")[0].text
        'bark'
        """
        from vpematch.readers.formats import read_text

        options = ReadOptions(format, parser=string("a parser", parser or ReadOptions.parser))
        return cls(read_text(string("text", text), options))

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[Any],
        ids: Iterable[Any] | None = None,
        *,
        parser: str | None = None,
        cache: bool = True,
        jobs: int | None = None,
        keep: bool = True,
        tell: Callable[[str], None] = warnings.warn,
    ) -> Corpus:
        """Prose in any iterable, such as a pandas column. Each text is a document.

        Without `ids` they are numbered from 1. A missing text, such as NaN, is an empty one.

        >>> tweets = vpematch.Corpus.from_texts(["I fish.", None, "Ann can."], ids=[7, 8, 9])
        >>> [(match.document, match.start_char) for match in tweets.search("MD")]
        [('9', 4)]
        """
        from vpematch.api.records import json_lines

        lines = Pipe("<texts>", json_lines(texts, ids))
        return cls(
            lines, format="jsonl", parser=parser, cache=cache, jobs=jobs, keep=keep, tell=tell
        )

    @classmethod
    def sample(cls) -> Corpus:
        """The small corpus that ships with the package.

        >>> vpematch.Corpus.sample().size()["files"]
        3
        """
        stream = ShardStream([PATTERNS / "sample"], cache=False).quoting()
        # Its files are called `sample/NAME`, wherever the package is installed.
        corpus = cls(
            replace(shard, files=tuple(f"sample/{Path(file).name}" for file in shard.files))
            for shard in stream.shards()
        )
        corpus.stream.inputs = stream.inputs
        return corpus

    def search(self, pattern: str, *, all_ways: bool = False, view: str | None = None) -> Results:
        """The nodes that match one pattern.

        >>> vpematch.Corpus.sample().search("VP < MD=modal")[0].captures["modal"].text
        'could'
        """
        from vpematch.language.load import load_pattern

        program = load_pattern(string("a pattern", pattern))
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
        from vpematch.api.searches import results_of

        loaded = load_each(packs, rules_only=rules_only or model is not None or bool(rule))
        judging = [pack for pack in loaded if pack.has_candidates and not rule]
        if not judging:
            refuse_reranking(model, threshold, neural)
        if len(judging) > 1 and model is not None:
            raise VpematchError("a model belongs to one pack: name it, as in --patterns vpe")
        reranked = partial(load, model=model, threshold=threshold, rules_only=rules_only)
        loaded = [reranked(pack, neural=neural) if pack in judging else pack for pack in loaded]
        searches = [Search(pack.program, pack=pack.judge) for pack in loaded]
        return results_of(self, searches, rule, all_ways, view)

    def labelled(
        self, *gold: GoldSpec, view: str | None = None, weight: float = 1.0, subset: bool = False
    ) -> Labelled:
        """This corpus with its gold, for `vpematch.fit`, `vpematch.score` and `vpematch.matrix`.

        With `view`, it is read as if that view were all there is. `weight` is how much it counts
        in fitting against other corpora. With `subset`, the gold may name files that it lacks.

        >>> bare = vpematch.Corpus.sample().labelled("gold.tsv", view="bare")
        >>> vpematch.score("sluices.vpm", bare).stages[0].gold
        14
        """
        from vpematch.learn.examples import Labelled
        from vpematch.learn.gold import Gold

        if not gold:
            raise VpematchError("name a gold file")
        if not (isinstance(weight, Real) and 0 < weight < inf):
            raise VpematchError(f"a weight is a number above 0, and {weight!r} is not")
        return Labelled(self.stream, Gold(*gold), known_view(view), weight, subset, tell=self.tell)

    def labelled_by(self, pattern: str) -> Labelled:
        """This corpus's words as its parser reads them, labelled by a search of its own annotation.

        The first word of each match is a `yes`, and every other word is a `no`.

        >>> gaps = vpematch.Corpus.sample().labelled_by("MD $+ (VP <: -NONE-)")
        >>> gaps.gold.rows()[0]["word"]
        'could'
        """
        from vpematch.api.pattern_gold import PatternGold

        if stream := self.stream.reparsing():  # Parses of files are cached.
            reparsed = copy(self)
            reparsed.stream = stream
        else:
            reparsed = Corpus(self, reparse=True, parser=self._parser, tell=self.tell)
        gold = PatternGold(pattern, self.search(pattern), reparsed)
        return replace(reparsed.labelled(gold), gold=gold)

    def fit(
        self,
        pack: PackSpec,
        *gold: GoldSpec,
        folds: int = 5,
        subset: bool = False,
        neural: bool = False,
    ) -> Fit:
        """`vpematch.fit` on this corpus alone.

        >>> vpematch.Corpus.sample().fit("sluices.vpm", "gold.tsv", folds=3).scores.folds
        3
        """
        from vpematch.api.learning import fit

        labelled = self.labelled(*gold, subset=subset)
        return fit(pack, labelled, folds=folds, neural=neural, jobs=self._jobs)

    def score(
        self,
        pack: PackSpec,
        *gold: GoldSpec,
        subset: bool = False,
        model: ModelSpec = None,
        threshold: float | None = None,
        rules_only: bool = False,
        neural: bool = False,
    ) -> Scores:
        """`vpematch.score` on this corpus alone.

        >>> vpematch.Corpus.sample().score("sluices.vpm", "gold.tsv").stages[0].gold
        14
        """
        from vpematch.api.learning import score
        from vpematch.api.packs import load

        pack = load(pack, model=model, threshold=threshold, rules_only=rules_only, neural=neural)
        return score(pack, self.labelled(*gold, subset=subset))

    def sentences(self) -> Iterator[tuple[str, int, list[str]]]:
        """Each sentence's file, number and words. One that could not be read has no words.

        >>> list(vpematch.Corpus("(S (NP (-NONE- *)) (VP (VB Go)))").sentences())
        [('<text>', 1, ['Go'])]
        """
        for sentences in self.stream.map(_sentences):
            yield from sentences

    def size(self) -> dict[str, int]:
        """How many `files`, `sentences` and `words` it has.

        >>> vpematch.Corpus("(S (NP (PRP I)) (VP (MD can)))").size()
        {'files': 1, 'sentences': 1, 'words': 2}
        """
        sentences, words = map(sum, zip((0, 0), *self.stream.map(_size), strict=True))
        return {"files": len(self.stream.files), "sentences": sentences, "words": words}

    def vocabulary(self) -> dict[str, list[str]]:
        """What a pattern can name here: `labels`, `relations`, `attributes`, `keywords`, `files`.

        Labels and relations come commonest first. Attributes include such as `meta.genre`.

        >>> vpematch.Corpus("(S (NP (N I)) (VP (V see) (NP you)))").vocabulary()["labels"][0]
        'NP'
        """
        from vpematch.api.vocabulary import vocabulary

        return vocabulary(self.stream)

    def parse(self, folder: str | os.PathLike[str], *, to: str = "conllu") -> list[Path]:
        """Save each file's trees in a folder, as `conllu` or `iob`, and give the files' paths.

        A file that has been corrected since an earlier call is kept, and named in an error once
        the others are saved.

        >>> [path.name for path in vpematch.Corpus.sample().parse("parsed")]
        ['harbour.conllu', 'kitchen.conllu', 'mystery.conllu']
        """
        from vpematch.api.parsing import save_parses

        return save_parses(self.stream, Path(folder), to, self.tell)

    def rewrite(self, *rules: PackSpec) -> Rewritten:
        """This corpus after some edits. Its files stay as they are.

        Each argument is a Tsurgeon script or a pattern file with `edit` lines: its path, its text,
        or a `Pack`. They run in that order.

        >>> corpus = vpematch.Corpus.sample().rewrite("MD=modal\\n\\nrelabel modal AUX")
        >>> corpus.search("AUX").count()
        17
        """
        rewritten = Rewritten(self, rules)
        rewritten._jobs, rewritten._parser = self._jobs, self._parser
        return rewritten


class Rewritten(Rewriting, Corpus):
    """What `Corpus.rewrite` gives: a corpus that can also be saved, or shown as a diff.

    >>> vpematch.Corpus("(S (MD can) (RB not))").rewrite("RB=x\\n\\ndelete x").render()
    '(S (MD can))'
    """


def _sentences(shard: Shard) -> list[tuple[str, int, list[str]]]:
    words = shard.forms.tolist()
    files = (shard.files[file] for file in shard.file_of)
    own = (words[start:stop] for start, stop in pairwise(shard.tree_word_start.tolist()))
    return list(zip(files, shard.sentence_of.tolist(), own, strict=True))


def _size(shard: Shard) -> tuple[int, int]:
    return shard.tree_count, int(shard.is_word.sum())
