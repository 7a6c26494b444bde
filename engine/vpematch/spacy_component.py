"""The spaCy component, `nlp.add_pipe("vpematch")`.

spaCy imports this module for every pipeline that anyone makes, so it loads nothing of the engine
until the component is asked for. Older versions of spaCy cannot read postponed annotations.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

import vpematch

FIELDS = "fields"
"""The extension that gives all of a span's fields, as the JSON output has them."""
STORE = "vpematch"
"""The extension that holds them, by the span's label, as plain data that spaCy can serialise."""
PLACES = ("file", "sentence", "node", "label", "token", "end", "text", "start_char", "end_char")
"""A span knows these by itself."""
CONTEXT = ("before", "after")
COPIES = "packs.json"
"""In a saved component: for each pack, the path of its copy, or null if it needs none."""
MOST_BATCHES, ENOUGH_TOKENS = 10, 30_000
NO_PARSE = (
    "the vpematch component needs tagged and parsed Docs: add it after the tagger and the parser "
    "of a pipeline that has them, such as spacy.load('en_core_web_sm'), and leave those enabled"
)


@Language.factory(
    "vpematch",
    default_config={"packs": ["vpe", "vpc"], "threshold": None, "neural": False},
    requires=["token.tag", "token.dep", "token.head"],
    assigns=["doc.spans"],
)
def make_component(
    nlp: Language, name: str, packs: list[str], threshold: float | None, neural: bool
) -> "PackComponent":
    # spaCy makes a saved pipeline's components before it shows them their folders, and by then
    # the paths in the config may lead nowhere. The pipeline's meta tells the two cases apart.
    checked = nlp.meta.setdefault("vpematch", {})
    component = PackComponent(packs, threshold, neural, waits=checked.get(name) == packs)
    checked[name] = list(packs)
    return component


class PackComponent:
    """Puts each pack's matches in `doc.spans`, under the pack's name, with their fields in `._`."""

    def __init__(
        self, packs: Sequence[str], threshold: float | None, neural: bool, waits: bool = False
    ) -> None:
        """If it `waits`, the packs are loaded by `from_disk`, or else when first needed."""
        self._specs, self._threshold, self._neural = list(packs), threshold, neural
        self._packs = None if waits else self._loaded()

    @property
    def packs(self) -> "list[vpematch.Pack]":
        self._packs = self._packs or self._loaded()
        return self._packs

    def _loaded(self) -> "list[vpematch.Pack]":
        load = partial(vpematch.load, threshold=self._threshold, neural=self._neural)
        packs = list(map(load, self._specs))
        # The current folder may change before they are saved.
        self._paths = [pack.path and pack.path.resolve() for pack in packs]
        if len({pack.name for pack in packs}) < len(packs):
            raise vpematch.VpematchError("two packs have one name, and so would share doc.spans")
        _register(STORE, default=None)
        _register(FIELDS, getter=_fields)
        for pack in packs:
            for column in pack(vpematch.Corpus([], tell=lambda _note: None)).table():
                name, _, part = column.partition(".")
                if name not in (*PLACES, *CONTEXT):
                    _register(name, getter=partial(_field, name))
                if part and part not in PLACES:
                    _register(f"{name}_{part}", getter=partial(_part, name, part))
        return packs

    def to_disk(self, path: Path | str, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        sources = enumerate(zip(self.packs, self._paths, strict=True))
        copies = [_copy(main, pack.files, Path(path), str(n)) for n, (pack, main) in sources]
        Path(path, COPIES).write_text(json.dumps(copies))

    def from_disk(self, path: Path | str, exclude: Iterable[str] = ()) -> "PackComponent":
        pairs = zip(json.loads(Path(path, COPIES).read_text()), self._specs, strict=True)
        self._specs = [str(Path(path, copy).absolute()) if copy else spec for copy, spec in pairs]
        self._packs = self._loaded()
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A new process must register the extensions again."""
        return type(self), (self._specs, self._threshold, self._neural)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc], 1))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 500) -> Iterator[Doc]:
        from vpematch.api.query import Search
        from vpematch.api.texts import results_in_batches

        for batch in _batches(iter(docs), batch_size):
            if not all(map(_is_parsed, batch)):
                raise vpematch.VpematchError(NO_PARSE)
            searches = [Search(pack.program, pack=pack.judge) for pack in self.packs]
            rows = results_in_batches(searches, iter(batch), len(batch))
            for doc, row in zip(batch, rows, strict=bool(searches)):
                for pack, results in zip(self.packs, row, strict=True):
                    label = pack.name if pack.has_candidates else None
                    doc.spans[pack.name] = [_span(doc, own.to_dict(), label) for own in results]
            yield from batch


def _batches(docs: Iterator[Doc], size: int) -> Iterator[list[Doc]]:
    """Short texts wait for more batches, as a search has a fixed cost. A size of 1 is kept."""
    while batch := list(islice(docs, size)):
        for _ in range(MOST_BATCHES - 1 if size > 1 else 0):
            if sum(map(len, batch)) < ENOUGH_TOKENS:
                batch += islice(docs, size)
        yield batch


def _copy(main: Path | None, files: Sequence[Path], folder: Path, name: str) -> str | None:
    """Copy a user's pack to a subfolder with this name, and give its path from `folder`."""
    from vpematch.resources import is_bundled

    if main is None or is_bundled(main):
        return None
    files = [file.resolve() for file in files if not is_bundled(file)]
    # The files keep their places, as they name each other by those, and a folder names its pack.
    top = os.path.commonpath([file.parent.parent for file in files])
    for file in files:
        copy = folder / name / file.relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())
    return (name / main.relative_to(top)).as_posix()


def _is_parsed(doc: Doc) -> bool:
    return doc.has_annotation("DEP") and (doc.has_annotation("TAG") or doc.has_annotation("POS"))


def _register(name: str, **how: Any) -> None:
    """An extension of that name that another library made stays as it is."""
    if not Span.has_extension(name):
        Span.set_extension(name, **how)


def _span(doc: Doc, fields: dict[str, Any], label: str | None) -> Span:
    span = doc.char_span(fields["start_char"], fields["end_char"], label or fields["rule"])
    assert span is not None
    span._.set(STORE, {**(span._.get(STORE) or {}), span.label_: fields})
    return span


def _fields(span: Span) -> dict[str, Any]:
    fields: dict[str, Any] = (span._.get(STORE) or {}).get(span.label_, {})
    return fields


def _stored(name: str, span: Span) -> Any:
    fields = _fields(span)
    return fields.get(name, fields.get("captures", {}).get(name))


def _field(name: str, span: Span) -> Any:
    """A capture, or a field that is a run of words, is a Span."""
    value = _stored(name, span)
    if not isinstance(value, dict):
        return value
    shift = span.start_char - _fields(span)["start_char"]  # The Doc may have been joined to others.
    start, end = value["start_char"] + shift, value["end_char"] + shift
    return span.doc.char_span(start, end, alignment_mode="expand")


def _part(name: str, part: str, span: Span) -> Any:
    return (_stored(name, span) or {}).get(part)
