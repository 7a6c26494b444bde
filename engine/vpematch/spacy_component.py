"""The spaCy component, `nlp.add_pipe("vpematch")`.

spaCy imports this module for every pipeline that anyone makes, so it loads nothing of the engine
until the component is asked for.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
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
) -> PackComponent:
    return PackComponent(packs, threshold, neural)


class PackComponent:
    """Puts each pack's matches in `doc.spans`, under the pack's name, with their fields in `._`."""

    def __init__(self, packs: Sequence[str], threshold: float | None, neural: bool) -> None:
        self._config = packs, threshold, neural
        self.packs = [vpematch.load(pack, threshold=threshold, neural=neural) for pack in packs]
        if len({pack.name for pack in self.packs}) < len(packs):
            raise vpematch.VpematchError("two packs have one name, and so would share doc.spans")
        _register(STORE, default=None)
        _register(FIELDS, getter=_fields)
        for pack in self.packs:
            for column in pack(vpematch.Corpus([], tell=lambda _note: None)).table():
                name, _, part = column.partition(".")
                if name not in (*PLACES, *CONTEXT):
                    _register(name, getter=partial(_field, name))
                if part and part not in PLACES:
                    _register(f"{name}_{part}", getter=partial(_part, name, part))

    def __reduce__(self) -> tuple[Any, ...]:
        """A new process must register the extensions again."""
        return type(self), self._config

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 500) -> Iterator[Doc]:
        rest = iter(docs)
        while batch := list(islice(rest, batch_size)):
            if not all(map(_is_parsed, batch)):
                raise vpematch.VpematchError(NO_PARSE)
            for pack in self.packs:
                for doc, results in zip(
                    batch, pack.pipe(batch, batch_size=batch_size), strict=True
                ):
                    label = pack.name if pack.has_candidates else None
                    doc.spans[pack.name] = [_span(doc, own.to_dict(), label) for own in results]
            yield from batch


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
