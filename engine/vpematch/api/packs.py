"""A pack, loaded once and run many times."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from vpematch.api.query import Search
from vpematch.api.results import Results
from vpematch.api.searched import Searched
from vpematch.api.searches import results_of
from vpematch.arguments import known_threshold, path_text, string, whole_number
from vpematch.errors import VpematchError
from vpematch.language import load as language
from vpematch.language.program import Program, Rule
from vpematch.readers.base import ReadOptions

if TYPE_CHECKING:
    from vpematch.learn.asked import GoldLine
    from vpematch.learn.judge import Judge
    from vpematch.learn.model import Model

PackSpec: TypeAlias = "str | os.PathLike[str] | Pack"
ModelSpec: TypeAlias = "str | os.PathLike[str] | Model | None"

BATCH_SIZE = 2_500
PACKS_REMEMBERED = 16
SUFFIXES = (".vpm", ".model")


@dataclass(frozen=True, eq=False, repr=False)
class Pack:
    """A pattern file with its model, checked and ready to run. `load` makes one.

    Calling it on prose, a spaCy `Doc` or `Span`, an `nltk.Tree` or a `Corpus` gives `Results`.

    >>> vpe = vpematch.load("vpe")
    >>> vpe(vpematch.Corpus.sample())[0].text
    'could'
    """

    program: Program
    judge: Judge | None
    """None for a file of plain rules."""
    parser: str = ReadOptions.parser

    def __repr__(self) -> str:
        return f"<Pack {self.name}>"

    def __call__(
        self,
        source: Any,
        *,
        rule: str | None = None,
        all_ways: bool = False,
        view: str | None = None,
    ) -> Results:
        from vpematch.api.texts import one_text

        searched = source if isinstance(source, Searched) else one_text(source, self.parser)
        return results_of(searched, [Search(self.program, pack=self.judge)], rule, all_ways, view)

    def pipe(self, texts: Iterable[Any], *, batch_size: int = BATCH_SIZE) -> Iterator[Results]:
        """The `Results` of each text in turn, as if the pack were called on it, but faster.

        Texts are taken from the iterable a batch at a time, as their results are asked for.

        >>> trees = [match.sentence_tree for match in vpematch.Corpus.sample().search("_ROOT_")]
        >>> [len(results) for results in vpematch.load("vpe").pipe(trees[:4])]
        [0, 0, 1, 0]
        """
        from vpematch.api.texts import each_text

        size = whole_number("batch_size", batch_size)
        return each_text(Search(self.program, pack=self.judge), texts, size, self.parser)

    @property
    def name(self) -> str:
        """What results call it."""
        return self.program.name

    @property
    def path(self) -> Path | None:
        """Its pattern file, unless it was loaded from text."""
        return self.program.path

    @property
    def files(self) -> list[Path]:
        """Every file that was read to make it."""
        model = self.model and self.model.path
        return [*self.program.files, *([model] if model else [])]

    @property
    def rules(self) -> Mapping[str, Rule]:
        """By name, each with its `description`, `view`, `file` and `line`."""
        return self.program.rules

    @property
    def candidates(self) -> Rule | None:
        """The rule that its `candidates` line names."""
        return self.program.candidates

    @property
    def gold_lines(self) -> list[GoldLine]:
        """What its stages ask of a `yes`, each with its `name`, `kind` and `is_later`."""
        from vpematch.learn.asked import gold_lines

        return list(gold_lines(self.program))

    @property
    def has_candidates(self) -> bool:
        """False for a file of plain rules."""
        return self.judge is not None

    @property
    def model(self) -> Model | None:
        """None where the verdict decides."""
        return self.judge.model if self.judge else None

    @property
    def threshold(self) -> float | None:
        """The lowest score that it accepts, if it has a model."""
        from vpematch.api.why import threshold_of

        return threshold_of(self.judge) if self.judge else None


def load(
    pack: PackSpec,
    *,
    model: ModelSpec = None,
    threshold: float | None = None,
    rules_only: bool = False,
    neural: bool = False,
    parser: str | None = None,
    name: str = "rules",
    folder: str | os.PathLike[str] | None = None,
) -> Pack:
    """Load a pack by its name or path, or from the text of a pattern file.

    `model`, `threshold`, `rules_only` and `neural` are the command's options, and `parser` reads
    the prose that the pack is called on. A `Pack` is given back with the options changed.
    `name` and `folder` are for text: its name in results, and where its imports and word lists are.

    >>> modals = vpematch.load("rule modal\\n  match MD")
    >>> modals(vpematch.Corpus.sample()).counts()
    {'modal': 17}
    >>> vpematch.load("vpe", threshold=0.9).threshold
    0.9
    """
    threshold = None if threshold is None else known_threshold(threshold)
    if not isinstance(pack, Pack):
        spec = path_text("a pack", pack)
        source = spec if folder is not None or _is_rule_text(spec) else _one_file(spec)
        own_model = model is None and not rules_only
        pack = _current(source, name, None if folder is None else Path(folder), own_model)
    if pack.judge is None:
        refuse_reranking(model, threshold, neural)
    elif model is not None or threshold is not None or rules_only or neural:
        pack = _reopened(pack, pack.judge, model, threshold, rules_only, neural)
    return replace(pack, parser=string("a parser", parser)) if parser else pack


def find_packs(*specs: str | os.PathLike[str]) -> list[Path]:
    """The pattern files that some names, files or folders stand for; with none, the bundled packs.

    >>> [path.parent.name for path in vpematch.find_packs()]
    ['vpe', 'vpc']
    """
    found = (path for spec in specs for path in language.find_packs(path_text("a pack", spec)))
    return list({path.resolve(): path for path in found}.values()) or language.bundled_packs()


def load_each(specs: Iterable[PackSpec], rules_only: bool) -> list[Pack]:
    """A folder may hold several, and a file that is named twice is loaded once."""
    packs: dict[object, Pack] = {}
    for spec in list(specs) or find_packs():
        if isinstance(spec, Pack):
            packs[spec] = spec
        elif _is_rule_text(path_text("a pack", spec)):
            packs[spec] = load(spec, rules_only=rules_only, name=f"rules{len(packs) or ''}")
        else:
            packs |= {p.resolve(): load(p, rules_only=rules_only) for p in find_packs(spec)}
    return list(packs.values())


def refuse_reranking(model: ModelSpec, threshold: float | None, neural: bool) -> None:
    for name, value in {"model": model, "threshold": threshold, "neural": neural or None}.items():
        if value is not None:
            raise VpematchError(f"--{name} applies to a pack with candidates, not to plain rules")


def _is_rule_text(text: str) -> bool:
    return "\n" in text or text.lstrip().startswith("rule ")


def _one_file(spec: str) -> Path:
    first, *others = find_packs(spec)
    if others:
        raise VpematchError(
            f"{spec or '.'} holds {len(others) + 1} pattern files; name one of them"
        )
    return first


def _reopened(
    pack: Pack,
    old: Judge,
    model: ModelSpec,
    threshold: float | None,
    rules_only: bool,
    neural: bool,
) -> Pack:
    from vpematch.learn.model import Model

    model = old.model if model is None else model
    if not isinstance(model, Model | None):
        model = Path(path_text("a model", model))
    if not rules_only:
        threshold, neural = old.threshold if threshold is None else threshold, neural or old.neural
    judge = old.open(pack.program, model, threshold, rules_only or model is None, neural)
    return replace(pack, program=judge.program, judge=judge)


def _current(source: str | Path, name: str, folder: Path | None, own_model: bool) -> Pack:
    """The pack as its files now stand, which is loaded only if they have changed."""
    last = _last_loaded(Path.cwd(), source, name, folder, own_model)
    for pack, state in list(last.items()):
        if state == _state(pack, folder):
            return pack
    last.clear()
    pack = _read(source, name, folder, own_model)
    last[pack] = _state(pack, folder)
    return pack


@lru_cache(PACKS_REMEMBERED)
def _last_loaded(*_request: object) -> dict[Pack, object]:
    return {}


def _state(pack: Pack, folder: Path | None) -> object:
    """Contents, since times can miss a quick edit; and names, since a new file can hide another."""
    folders = {path.parent for path in pack.files} | ({folder} if folder else set())
    try:
        beside = {path for own in folders for path in own.iterdir() if path.suffix in SUFFIXES}
        return [zlib.crc32(path.read_bytes()) for path in pack.files], beside
    except OSError:
        return object()


def _read(source: str | Path, name: str, folder: Path | None, own_model: bool) -> Pack:
    if isinstance(source, Path):
        program = language.load_file(source)
    else:
        program = language.load_text(source, name, folder)
    if program.candidates is None:
        return Pack(program, None)
    from vpematch.learn.judge import Judge

    judge = Judge.open(program, rules_only=not own_model)
    return Pack(judge.program, judge)
