"""The table and the plot of docs/speed.md."""

import re
from dataclasses import dataclass
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


@dataclass
class Row:
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""

    def __str__(self):
        against = shown_ratio = ""
        if self.peer_seconds:
            ratio = self.peer_seconds / self.seconds
            against, shown_ratio = f"{self.peer} {rounded(self.peer_seconds)}", rounded(ratio)
        cells = self.work, rounded(self.seconds), against, shown_ratio, self.note
        return f"| {' | '.join(cells)} |"


def rounded(number):
    return f"{number:.3g}" if number < 1000 else f"{number:.0f}"


def write_table(rows, caption, has_plot):
    head = "| work | seconds | against | times as fast | notes |\n|---|--:|---|--:|---|"
    plot = ["", "![Each query's time, by the command and in Python](images/speed.svg)"] * has_plot
    rewrite_part("results", [caption, "", head, *map(str, rows), *plot])


def rewrite_part(name, lines):
    """What stands between two comments of the page."""
    page, text = DOCS / "speed.md", "\n".join([*lines, ""])
    marked = rf"(?s)(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)"
    page.write_text(re.sub(marked, lambda _: text, page.read_text("utf-8")), "utf-8")


def write_plot(names, series):
    """`series` gives, for each way of searching, its time for each query."""
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 1.2 + 0.19 * len(names)), layout="constrained")
    for (label, seconds), marker in zip(series.items(), "os", strict=True):
        axes.plot(seconds, names, marker, label=label, markersize=5)
    axes.set(xscale="log", xlabel="seconds for one query over 11M words", ylim=(len(names), -1))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(color="0.9")
    figure.legend(loc="outside upper center", ncols=len(series), frameon=False)
    figure.savefig(DOCS / "images/speed.svg", metadata={"Date": None})
