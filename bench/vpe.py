"""The tables and plots of docs/vpe.md and docs/nielsen.md.

python bench/vpe.py DATA [--parsed FOLDER] [--only pack|ablation|paper]
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from fetch import read_sources
from matplotlib.figure import Figure
from vpc_fit import argument_parser
from vpc_gold import print_table
from vpe_fit import FOLDER, PARTS, UNTAUGHT, fitting_corpora, labelled

from vpematch.language.load import load_file
from vpematch.learn.boosting import fit_stage
from vpematch.learn.collect import collect
from vpematch.learn.documents import document_name
from vpematch.learn.judge import Judge
from vpematch.learn.measures import accepted_rows, best_threshold, counts_by
from vpematch.learn.scoring import measure
from vpematch.learn.tables import best_rivals

IMAGES = Path(__file__).parent.parent / "docs" / "images"
KINDS = ("gold", "bare", "Charniak", "spaCy")
ONLY_LAST = (False, False, False, True)
REPORTED = [
    *(("masc-test", kind, False) for kind in KINDS),
    ("masc-test", "spaCy", True),
    ("masc-test", "tagged", False),
    *(
        (name, kind, neural)
        for name in ("wsj", "ewt-test")
        for kind, neural in zip(("gold", "Charniak", "spaCy", "spaCy"), ONLY_LAST, strict=True)
    ),
]
FOLDS = 3


def percent(share):
    return f"{100 * share:.1f}"


def nearest_vp(phrases, triggers):
    """The baseline's mean overlap: the last VP to start, as far as its end or the gap's clause."""
    found = set(triggers.sites.take(triggers.site.take(accepted_rows(triggers))).identities())
    phrases = phrases.at(np.array([key in found for key in phrases.sites.identities()]))
    columns = phrases.columns
    is_vp = np.array(columns["feature: phrase.label"].tolist()) == "VP"
    is_whole = columns["whole"] | columns["stops_at_gap"] & ~columns["enters_clause"]
    nearness = columns["feature: size"] / 1000 - columns["feature: from_start"]
    best = best_rivals(phrases.site, np.where(is_vp & is_whole, nearness, -np.inf))
    return phrases.target.take(best).sum() / len(phrases.sites.token)


def pack_tables(data, parsed):
    program = load_file(FOLDER / "pack.vpm")
    detection, antecedents, curves = [], [], {}
    for name, kind, neural in REPORTED:
        stages = collect(Judge.open(program, neural=neural), [labelled(data, parsed, name, kind)])
        first, second = measure(stages).stages
        title, line = f"{kind}, `--neural`" if neural else kind, first.final
        low, high = (f"{100 * bound:.0f}" for bound in line.interval)
        figures = map(percent, (line.precision, line.recall, line.f1))
        detection.append([name, title, *figures, f"{low} to {high}", percent(first.lines[-2].f1)])
        if not neural and kind != "tagged":
            baseline = nearest_vp(stages["then antecedent"], stages["pack"])
            overlaps = baseline, second.lines[-2].accuracy, second.final.accuracy
            antecedents.append([name, title, second.sites, *map(percent, overlaps)])
        if name == "masc-test":
            curves[title.replace("`", "")] = first.curve
    print_table("Detection", ["set", "input", "P", "R", "F1", "95%", "`--rules-only`"], detection)
    header = ["set", "input", "triggers", "nearest VP", "`--rules-only`", "model"]
    print_table("Antecedents", header, antecedents)
    plot_curves(curves)


def genre_folds(sites):
    """MASC's genres are dealt into folds. EWT and CRAFT each join one; passages make their own."""
    sources = [source for source in read_sources() if source["genre"]]
    genres = sorted({source["genre"] for source in sources})
    folds = {document_name(s["target"]): genres.index(s["genre"]) % FOLDS for s in sources}

    def fold(name):
        return folds.get(name, 0 if name.startswith("en_ewt") else 1 if name.isdigit() else FOLDS)

    return np.array([fold(document_name(path)) for path in sites.file.tolist()])


def ablations(program, examples):
    """Each variant's name and examples."""

    def without(file):
        gone = {rule.name for rule in program.rules.values() if Path(rule.file).name == file}
        kept = {name: c for name, c in examples.columns.items() if name.split(":")[0] not in gone}
        return replace(examples, columns=kept)

    yield "nothing", examples
    yield "taught passages", examples.at(examples.sites.corpus < UNTAUGHT)
    yield "all passages", examples.at(examples.sites.corpus < len(PARTS))
    # The verdict draws on every file, so it stays out from here on.
    silent = replace(examples.program, settings={**program.settings, "verdict_vote": 0})
    examples = replace(examples, program=silent)
    yield "the verdict's vote", examples
    for file in ("constructions.vpm", "lookalikes.vpm", "context.vpm"):
        yield f"the vote and {file}", without(file)
    paper = load_file(FOLDER / "nielsen.vpm")
    names = {*paper.rules, *(f"feature: {name}" for name in paper.emits)}
    kept = {name: c for name, c in examples.columns.items() if names & {name, name.split(":")[0]}}
    yield "all but nielsen.vpm", replace(examples, columns=kept)


def ablation_table(data, parsed):
    program = load_file(FOLDER / "pack.vpm")
    with tempfile.TemporaryDirectory() as work:
        corpora = fitting_corpora(data, parsed, Path(work))
        examples = collect(Judge(replace(program, stages=())), corpora)["pack"]
    shown = [*(("masc-train", kind) for kind in KINDS), ("ewt-train", "spaCy"), ("craft", "spaCy")]
    weights, results = np.array([corpus.weight for corpus in corpora]), {}
    for name, variant in ablations(program, examples):
        fold = genre_folds(variant.sites)
        scored = fit_stage(variant, fold, weights.take(variant.sites.corpus))[1]
        real = scored.at(scored.sites.corpus < len(PARTS))
        threshold = best_threshold(real, weights.take(real.sites.corpus), later=False)
        scored = replace(real, threshold=threshold)
        f1 = counts_by(scored, accepted_rows(scored), scored.sites.corpus).f1
        results[name] = [f1[PARTS.index(part)] for part in shown]
    titles = [" ".join(part) for part in shown]
    rows = [[name, *map(percent, figures)] for name, figures in results.items()]
    print_table("Whole genres left out", ["without", *titles], rows)
    plot_ablation(results)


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


def plot_ablation(results):
    axes = new_axes("Leaving parts out: masc-train, by genre")
    for number, kind in enumerate(KINDS):
        axes.plot(
            [100 * figures[number] for figures in results.values()], list(results), "o", label=kind
        )
    axes.set(xlabel="F1", ylabel="without")
    axes.invert_yaxis()
    axes.grid(axis="y", color="0.9")
    axes.legend(loc="upper left", framealpha=1, facecolor="0.95")
    axes.figure.savefig(IMAGES / "vpe-ablation.png")


def paper_tables(data, parsed):
    from vpe_paper import print_tables  # Only this part needs scikit-learn, TiMBL and OpenNLP.

    print_tables(data, parsed)


TABLES = {"pack": pack_tables, "ablation": ablation_table, "paper": paper_tables}

if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=TABLES)
    options = parser.parse_args()
    for part in [options.only] if options.only else TABLES:
        TABLES[part](options.data, options.parsed)
