"""The tables and plots on ellipsis in docs/accuracy.md and docs/papers.md.

python -m bench.ellipsis DATA [--parsed FOLDER] [--only pack|antecedents|ablation|paper]
"""

import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import vpematch
from bench.data import informal
from bench.data.corpora import argument_parser
from bench.data.fetch import read_sources
from bench.ellipsis import overlap
from bench.ellipsis.fit import (
    PACK,
    PARTS,
    REAL,
    UNTAUGHT,
    first_stage,
    fitting_corpora,
    labelled,
    retyped,
)
from bench.tables import percent, print_table

IMAGES = Path(__file__).parents[2] / "docs" / "images"
KINDS = ("gold", "bare", "Charniak", "spaCy")
RETYPED = {"lower case": informal.bare, "chat": informal.chatty}
ONLY_LAST = (False, False, False, True)
REPORTED = [
    *(("masc-test", kind, False) for kind in KINDS),
    ("masc-test", "spaCy", True),
    ("masc-test", "tagged", False),
    *(("masc-test", kind, neural) for kind in RETYPED for neural in (False, True)),
    *(
        (name, kind, neural)
        for name in ("wsj", "ewt-test")
        for kind, neural in zip(("gold", "Charniak", "spaCy", "spaCy"), ONLY_LAST, strict=True)
    ),
]
FOLDS = 3


def reported(data, parsed):
    """Each row of REPORTED, with its corpus."""
    with tempfile.TemporaryDirectory() as work:
        for name, kind, neural in REPORTED:
            if kind in RETYPED:
                yield name, kind, neural, retyped(data, parsed, Path(work), name, RETYPED[kind])
            else:
                yield name, kind, neural, labelled(data, parsed, name, kind)


def pack_tables(data, parsed):
    detection, curves = [], {}
    for name, kind, neural, corpus in reported(data, parsed):
        pack = vpematch.load(PACK, neural=neural)
        first = vpematch.score(pack, corpus).stages[0]
        title, line = f"{kind}, `--neural`" if neural else kind, first.final
        low, high = (f"{100 * bound:.0f}" for bound in line.interval)
        figures = map(percent, (line.precision, line.recall, line.f1))
        detection.append([name, title, *figures, f"{low} to {high}", percent(first.lines[-2].f1)])
        if name == "masc-test" and kind not in RETYPED:
            curves[title.replace("`", "")] = first.curve
    print_table("Detection", ["set", "input", "P", "R", "F1", "95%", "`--rules-only`"], detection)
    plot_curves(curves)


def genre_folds(sites):
    """MASC's genres are dealt into folds. EWT and CRAFT each join one; passages make their own."""
    sources = [source for source in read_sources() if source["genre"]]
    genres = sorted({source["genre"] for source in sources})
    folds = {Path(s["target"]).stem: genres.index(s["genre"]) % FOLDS for s in sources}

    def fold(name):
        return folds.get(name, 0 if name.startswith("en_ewt") else 1 if name.isdigit() else FOLDS)

    return np.array([fold(Path(path).stem) for path in sites["file"]])


def ablations(pack, whole):
    """Each variant's name, matrix and settings."""

    def without(file):
        gone = {name for name, rule in pack.rules.items() if Path(rule.file).name == file}
        kept = [name for name in whole.columns if name.lstrip("%").split(":")[0] not in gone]
        return whole.keep(columns=kept)

    corpus = whole.sites()["corpus"]
    yield "nothing", whole, {}
    yield "taught text", whole.keep(sites=corpus < UNTAUGHT), {}
    yield "taught and written text", whole.keep(sites=corpus < REAL), {}
    # The verdict draws on every file, so it stays out from here on.
    silent = {"verdict_vote": 0}
    yield "the verdict's vote", whole, silent
    for file in ("constructions.vpm", "lookalikes.vpm"):
        yield f"the vote and {file}", without(file), silent
    paper = vpematch.matrix(PACK.with_name("nielsen.vpm"), vpematch.Corpus.sample()).columns
    yield (
        "all but nielsen.vpm",
        whole.keep(columns=[c for c in whole.columns if c in paper]),
        silent,
    )


def ablation_table(data, parsed):
    with tempfile.TemporaryDirectory() as work:
        pack = vpematch.load(first_stage(Path(work)))
        whole = vpematch.matrix(pack, *fitting_corpora(data, parsed, Path(work)))
    shown = [*(("masc-train", kind) for kind in KINDS), ("ewt-train", "spaCy"), ("craft", "spaCy")]
    results = {}
    for name, variant, settings in ablations(pack, whole.assign(fold=genre_folds(whole.sites()))):
        scored = variant.fit(settings=settings)
        real = scored.keep(sites=scored.sites()["corpus"] < len(PARTS), columns=[]).tuned()
        corpus = real.sites()["corpus"]
        results[name] = [real.keep(sites=corpus == PARTS.index(p)).scores.final.f1 for p in shown]
    titles = [" ".join(part) for part in shown]
    rows = [[name, *map(percent, figures)] for name, figures in results.items()]
    print_table("Whole genres left out", ["without", *titles], rows)


def new_axes(title):
    axes = Figure(figsize=(6.4, 4), layout="constrained").subplots()
    axes.set_title(title)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plot_curves(curves):
    axes = new_axes("The ellipsis pack on masc-test")
    for name, curve in curves.items():
        points = [(100 * at["recall"], 100 * at["precision"]) for at in curve if at["recall"]]
        axes.plot(*zip(*points, strict=True), label=name)
    axes.set(xlabel="recall", ylabel="precision", xlim=(50, 100), ylim=(50, 101))
    axes.legend(frameon=False, loc="lower left")
    axes.figure.savefig(IMAGES / "vpe-curves.png")


def paper_tables(data, parsed):
    from bench.ellipsis.paper import print_tables  # It alone needs scikit-learn, TiMBL and OpenNLP.

    print_tables(data, parsed)


TABLES = {
    "pack": pack_tables,
    "antecedents": overlap.print_tables,
    "ablation": ablation_table,
    "paper": paper_tables,
}

if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=TABLES)
    options = parser.parse_args()
    for part in [options.only] if options.only else TABLES:
        TABLES[part](options.data, options.parsed)
