"""Each match marked in its sentence: plain, in a terminal's colours or as HTML."""

import re
from typing import NamedTuple

import numpy as np

from vpematch.arrays import Ints, Mask
from vpematch.corpus.shard import Shard
from vpematch.corpus.strings import Strings
from vpematch.escapes import in_html, printable
from vpematch.match.rows import Found, Spans
from vpematch.report.batch import RESOLVED, Batch, Text, context_of, span_fields, spans_of
from vpematch.report.citations import Marks, asked_values, citation
from vpematch.report.fields import Names, sentence_places
from vpematch.report.text_columns import Escape, Piece, of_array, of_floats, of_strings, texts, when

CAPTURE_COLOURS = 6
MOST_FIRED = 3
FORM = ".form"
"""A pack's field `x.form` is shown in place of the words of its span `x`."""


class Style(NamedTuple):
    escape: Escape
    place: Marks
    match: Marks
    filled: Marks
    details: Marks
    fired: Marks
    cited: Marks
    captures: tuple[Marks, ...] = ()
    end: str = "\n"


PLAIN = Style(printable, ("", ": "), ("**", "**"), (" [", "]"), ("\t", ""), (" (", ")"), ("\t", ""))
TERMINAL = Style(
    printable,
    place=("\x1b[35m", "\x1b[m: "),
    match=("\x1b[1;31m", "\x1b[m"),
    filled=(" \x1b[32m[", "]\x1b[m"),
    details=("\n    \x1b[36m", "\x1b[m"),
    fired=("  \x1b[2m", ""),
    cited=("  \x1b[35m", "\x1b[m"),
    captures=(("\x1b[4m", "\x1b[24m"),),
)
HTML = Style(
    in_html,
    place=('<li><span class="place">', '</span><span class="sentence">'),
    match=("<mark>", "</mark>"),
    filled=(' <span class="filled">[', "]</span>"),
    details=('<span class="details">', "</span>"),
    fired=(' <span class="fired">', "</span>"),
    cited=(' <span class="details">', "</span>"),
    captures=tuple((f'<span class="c{n}">', "</span>") for n in range(CAPTURE_COLOURS)),
    end="</span></li>\n",
)


def style_of(batch: Batch) -> Style:
    return TERMINAL if batch.look.colour else PLAIN


def render(batch: Batch, style: Style | None = None) -> str:
    style = style or style_of(batch)
    text = Text(batch.shard, batch.trees, style.escape)

    def line(found: Found) -> list[Piece]:
        trees = spans_of(found.rows.shard, found.rows.nodes).tree
        files, numbers = sentence_places(batch.shard, trees)
        place: list[Piece] = [of_strings(files, style.escape), ":", of_array(numbers)]
        cited = citation(batch.shard, trees, asked_values(found), style.cited, style.escape)
        details = _details(found, text, style) if batch.look.named else []
        words = sentence(found, text, style)
        return [style.place[0], *place, style.place[1], *words, *details, *cited, style.end]

    return batch.lines(line)


def sentence(found: Found, text: Text, style: Style) -> list[Piece]:
    shard = found.rows.shard
    match = spans_of(shard, found.rows.nodes)
    context = context_of(shard, match)
    first, last = text.bounds(context.start, context.stop)
    start, stop = text.bounds(match.start, match.stop)
    captures = _capture_bounds(found, text) if style.captures else []
    wordless, at_end = match.stop == match.start, match.stop == context.stop
    after = _coloured(text, stop, np.maximum(last, stop), captures, style)
    if filled := _filled(found, text, style):
        gap = text.bounds(match.start, match.stop + (_is_clitic(shard, match.stop) & ~at_end))[1]
        clitic = _coloured(text, stop, gap, captures, style)
        after = [*clitic, *filled, *_coloured(text, gap, np.maximum(last, gap), captures, style)]
    return [
        when(context.start == shard.tree_word_start.take(match.tree), "", "… "),
        *_coloured(text, first, np.minimum(start, last), captures, style),
        when(~(wordless & at_end & (first < last)), "", " "),
        style.match[0],
        *_coloured(text, start, stop, captures, style),
        when(~wordless, "", "∅"),
        style.match[1],
        when(~wordless | at_end, "", " "),
        *after,
        when(context.stop == shard.tree_word_start.take(match.tree + 1), "", " …"),
    ]


def _capture_bounds(found: Found, text: Text) -> list[tuple[Ints, Ints]]:
    spans = [spans_of(found.rows.shard, nodes) for nodes in found.rows.captures.values()]
    return [text.bounds(span.start, span.stop) for span in spans]


def _coloured(
    text: Text, first: Ints, last: Ints, captures: list[tuple[Ints, Ints]], style: Style
) -> list[Piece]:
    """Some text, cut where captures begin and end. The shortest capture gives the colour."""
    if not captures:
        return [text.between(first, last)]
    starts, stops = np.array(captures).swapaxes(0, 1)
    cuts = np.sort(np.vstack([first, starts, stops, last]).clip(first, last), axis=0)
    colours = [style.captures[n % len(style.captures)] for n in range(len(captures))]
    opening, closing = (texts(marks) for marks in zip(*colours, ("", ""), strict=True))
    pieces: list[Piece] = []
    for left, right in zip(cuts, cuts[1:], strict=False):
        if (left < right).any():
            covers = (starts <= left) & (right <= stops) & (left < right)
            shortest = np.where(covers, stops - starts, np.inf).argmin(axis=0)
            colour = np.where(covers.any(axis=0), shortest, -1)
            pieces += [opening.take(colour), text.between(left, right), closing.take(colour)]
    return pieces


def _filled(found: Found, text: Text, style: Style) -> list[Piece]:
    """What a pack says is understood at the match, such as an antecedent."""
    pieces: list[Piece] = []
    for name, spans in span_fields(found).items() if found.pack else ():
        if name in found.asked:
            continue
        present, words = spans.tree >= 0, text.of(spans)
        if isinstance(form := found.fields.get(name + FORM), Strings):
            words = np.where(form.codes >= 0, of_strings(form, style.escape), words)
        pieces += [when(present, style.filled[0]), words, when(present, style.filled[1])]
    return pieces


def _is_clitic(shard: Shard, words: Ints) -> Mask:
    """Whether each is written as part of the word before, so that nothing may come between."""
    forms = shard.forms.take(words.clip(0, len(shard.words) - 1)).compact()
    return np.array([bool(re.match(r"\w?['’]\w", form)) for form in forms.tolist()], bool)


def _listed(names: list[str]) -> str:
    more = len(names) - MOST_FIRED
    return " ".join(names[:MOST_FIRED]) + (f" +{more}" if more > 0 else "")


def _details(found: Found, text: Text, style: Style) -> list[Piece]:
    escape = style.escape
    pieces: list[Piece] = [style.details[0], escape(found.pack or found.rule)]
    if found.score is not None:
        pieces += [" ", of_floats(found.score, show="{:.2f}".format)]
    in_sentence = {RESOLVED, *(name + FORM for name in span_fields(found))} if found.pack else ()
    for name, column in found.fields.items():
        if name in in_sentence or name in found.asked:
            continue
        if isinstance(column, Strings):
            pieces += [f" {escape(name)}=", of_strings(column, escape)]
        elif name.endswith(".score") and isinstance(column, np.ndarray):
            label = when(~np.isnan(column), f" {escape(name)}=")
            pieces += [label, of_floats(column.astype(float), show="{:.2f}".format)]
        elif not isinstance(column, Spans):
            pieces += [f" {escape(name)}=", of_array(column)]
        elif not found.pack:
            pieces += [f" {escape(name)}=", text.of(column)]
    if found.fired:
        fired = Names(found.fired, len(found.rows)).lists(list(map(escape, found.fired)))
        pieces += [
            style.fired[0],
            texts(_listed(list(own)) for own in fired),
            style.fired[1],
        ]
    return [*pieces, style.details[1]]
