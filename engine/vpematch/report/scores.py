"""The table of `score` and `fit`, as text or a page, from the plain data of `Scores.as_data`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, TypeAlias

from vpematch.escapes import counted, in_html, printable

Data: TypeAlias = Mapping[str, Any]

CONTEXT_WORDS = 14


def text(report: Data, errors: bool = False) -> str:
    lines = []
    for stage in report["stages"]:
        lines += [printable(_heading(stage)), *aligned(_table(stage)), ""]
        if errors and stage["errors"]:
            for error in stage["errors"]:
                before, word, after = _context(error)
                lines.append(printable(f"{_place(error)}: {before} **{word}** {after}"))
                lines.append(f"    {printable(_details(error))}")
            lines.append("")
    return "\n".join([*lines, *_notes(report), *map(printable, _uses(report))]) + "\n"


def page(report: Data) -> str:
    """One self-contained file."""
    from vpematch.report.page import whole
    from vpematch.report.tables import html_table

    parts = [f'<p class="soft">{in_html(" ".join(_notes(report)))}</p>']
    for stage in report["stages"]:
        header, *rows = _table(stage)
        is_rule = [line["kind"] == "rule" for line in stage["lines"]]
        tables = "".join(
            html_table([title, *header[1:]], list(compress(rows, chosen)))
            for title, chosen in (("", [not own for own in is_rule]), ("each rule alone", is_rule))
        )
        curve = _curve(stage) if stage["curve"] and stage["measure"] == "f1" else ""
        errors = "\n".join(map(_html_error, stage["errors"]))
        parts += [
            f"<h2>{in_html(_heading(stage))}</h2>",
            f'<div class="scores"><div class="scroll">{tables}</div>{curve}</div>',
            f"<details><summary>{counted(len(stage['errors']), 'error')}</summary>",
            f'<ol class="concordance">{errors}</ol></details>',
        ]
    parts += [f"<p>{in_html(line)}</p>" for line in _uses(report)]
    return whole(f"{report['stages'][0]['name']}: scores", "\n".join(parts))


def _heading(stage: Data) -> str:
    if stage["measure"] == "accuracy":
        found = counted(stage["sites"], "rightly found item")
        return f"{stage['name']}: {found} that the gold describes"
    sizes = f"{counted(stage['gold'], 'gold item')}, {counted(stage['candidates'], 'candidate')}"
    return f"{stage['name']}: {sizes}; {stage['unreachable']:,} missed for want of a candidate"


def _table(stage: Data) -> list[list[str]]:
    measures = {"precision": "precision", "recall": "recall", "f1": "F1"}
    if stage["measure"] == "accuracy":
        measures["accuracy"] = "accuracy"
    rows = [["", "accepted", *measures.values(), "95% interval"]]
    for line in stage["lines"]:
        name = line["name"]
        if line["kind"] == "reranker":
            name += f" (from {stage['threshold']:.2f})"
        low, high = line["interval"]
        figures = [f"{100 * line[measure]:.1f}" for measure in measures]
        rows.append([name, f"{line['accepted']:,}", *figures, f"{100 * low:.1f}-{100 * high:.1f}"])
    return rows


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([printable(name).ljust(first), *map(str.rjust, cells, widths)])


def _notes(report: Data) -> Iterator[str]:
    if seen := report.get("fitted_on"):
        share = "all" if seen["sentences"] == seen["of"] else f"{seen['sentences']:,}"
        yield (
            f"The model was fitted on {share} of the {counted(seen['of'], 'sentence')} scored "
            "here, so the reranker's figures are too high."
        )
        if (f1 := seen["cross_validated_f1"]) is not None:
            yield f"Its cross-validated F1, which is a fair guide to new text, was {100 * f1:.1f}."
    if report["folds"]:
        yield f"The reranker's figures are from {report['folds']}-fold cross-validation."
    if unread := report.get("unread"):
        yield (
            f"The encoder read the candidates most in doubt. The other {unread:,} on the short "
            "list kept their first scores here, though a search reads them too."
        )
    if report["partial"]:
        yield "The gold is partial: the figures are of the labelled candidates, not of the corpus."
    yield "Each interval is of the figure before it, by resampling documents (or types)."


def _uses(report: Data) -> Iterator[str]:
    rules = report.get("rules", ())
    if used := [f"{rule['name']} ({rule['decides']:,})" for rule in rules if rule["decides"]]:
        yield f"Rules that the model uses, and how many decisions turn on each: {', '.join(used)}."
    if idle := [rule["name"] for rule in rules if rule["could_go"]]:
        yield f"Rules that could go, as no decision here turns on them: {', '.join(idle)}."


def _place(error: Data) -> str:
    return f"{error['file']}:{error['sentence']}"


def _context(error: Data) -> tuple[str, str, str]:
    words, at = error["words"], error["token"] - 1
    before, after = words[max(0, at - CONTEXT_WORDS) : at], words[at + 1 :][:CONTEXT_WORDS]
    return " ".join(before), "".join(words[at : at + 1]), " ".join(after)


def _details(error: Data) -> str:
    parts = [error["kind"]]
    if error["score"] is not None:
        parts.append(f"score {error['score']:.2f}")
    if error["answer"]:
        parts.append(f"says {error['answer']}")
    if error["expected"]:
        parts.append(f"gold {error['expected']}")
    fired = f" ({' '.join(error['fired'])})" if error["fired"] else ""
    cited = (f" {name}={error[name]}" for name in ("document", "sentence_id") if name in error)
    return ", ".join(parts) + fired + "".join(cited)


def _html_error(error: Data) -> str:
    before, word, after = map(in_html, _context(error))
    return (
        f'<li><span class="place">{in_html(_place(error))}</span><span class="sentence">{before} '
        f'<mark>{word}</mark> {after}<small class="details">{in_html(_details(error))}</small>'
        "</span></li>"
    )


def _curve(stage: Data) -> str:
    """Precision against recall, with dots for the verdict and the model's threshold."""

    def at(point: Data) -> tuple[float, float]:
        return round(100 * point["recall"], 1), round(100 - 100 * point["precision"], 1)

    path = " ".join("{},{}".format(*at(point)) for point in stage["curve"] if point["accepted"])
    dots = "".join(
        f'<circle cx="{x}" cy="{y}" r="1.5"/><text x="{x - 3}" y="{y + 5}" text-anchor="end">'
        f"{line['kind']}</text>"
        for line in stage["lines"][-2:]
        for x, y in [at(line)]
    )
    return (
        '<svg viewBox="-10 -4 114 114" font-size="3.8" fill="#5b6b80" role="img">'
        '<rect width="100" height="100" fill="none" stroke="#bbb" stroke-width=".4"/>'
        f'<polyline points="{path}" fill="none" stroke="#1d4ed8" stroke-width=".8"/>{dots}'
        '<text x="50" y="107" text-anchor="middle">recall, 0 to 100</text>'
        '<text transform="translate(-4 50) rotate(-90)" text-anchor="middle">precision, 0 to 100'
        "</text></svg>"
    )
