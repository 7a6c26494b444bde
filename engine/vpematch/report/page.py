"""One self-contained HTML file, with no script in it."""

from collections.abc import Sequence

from vpematch.escapes import counted, in_html
from vpematch.report import concordance
from vpematch.report.batch import Batch
from vpematch.resources import STYLE

DRAWN = 200
"""How many matches come with their trees, each of which takes about 20 kB."""
TABLE = '<div class="scroll"><table>', "</table></div>\n"
_END = "</main></body></html>\n"


def whole(title: str, body: str) -> str:
    return _start(title) + body + _END


def opening(batch: Batch) -> str:
    return _start(batch.look.title) + '<ol class="concordance">\n'


def matches(batch: Batch) -> str:
    drawn = min(max(DRAWN - batch.earlier, 0), len(batch))
    items = [_drawn(batch.slice(row, row + 1)) for row in range(drawn)]
    return "".join(items) + concordance.render(batch.slice(drawn, len(batch)), concordance.HTML)


def closing(batch: Batch) -> str:
    total = batch.earlier + len(batch)
    which = f"any of the first {DRAWN}" if total > DRAWN else "one"
    summary = counted(total, "match", "matches") + (f". Click {which} for its tree." * bool(total))
    return f'</ol><p class="summary">{summary}</p>{_END}'


def table_opening(batch: Batch) -> str:
    return _start(batch.look.title) + TABLE[0] + html_row("th", batch.look.columns)


def table_closing(_batch: Batch) -> str:
    return TABLE[1] + _END


def html_row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{in_html(cell)}</{tag}>' for cell in cells)}</tr>\n"


def preview(items: str, total: int) -> str:
    """For a notebook, whose own styles must be left alone."""
    style = "<style>.vpematch .place, .vpematch .details { opacity: .6; margin: 0 .6em }</style>"
    return f'{style}<ol class="vpematch">{items}</ol><p>{counted(total, "match", "matches")}</p>'


def _start(title: str) -> str:
    style = STYLE.read_text(encoding="utf-8")
    heading = in_html(" ".join(title.split()))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
        f"style-src 'unsafe-inline'\"><title>{heading}</title><style>\n{style}</style></head>"
        f'<body><main class="report"><h1>{heading}</h1>\n'
    )


def _drawn(batch: Batch) -> str:
    from vpematch.report.drawing import draw

    item = concordance.render(batch, concordance.HTML)
    line = item.removeprefix("<li>").removesuffix("</li>\n")
    tree = draw(next(found for found in batch.founds if len(found.rows)))
    return (
        f'<li class="drawn"><details><summary>{line}</summary>'
        f'<div class="scroll">{tree}</div></details></li>\n'
    )
