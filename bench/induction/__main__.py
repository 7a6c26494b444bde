"""Induce a pack for each query from masc-train's words, and score it on masc-test's.

python -m bench.induction DATA accuracy [--neural]
python -m bench.induction DATA curve
"""

import csv
import random
import time
from collections import Counter
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import vpematch
from bench.data.corpora import argument_parser
from bench.tables import percent, print_table

HERE = Path(__file__).parent
PLOT = HERE.parents[1] / "docs/images/induction.svg"
ELLIPSIS = "ellipsis"
SIZES = (50, 100, 200, 500, 1_000)
OVERSHOOT = 1.05

with (HERE / "queries.tsv").open(encoding="utf-8") as file:
    QUERIES = {row["name"]: row["pattern"] for row in csv.DictReader(file, delimiter="\t")}


class Bench:
    def __init__(self, arguments, folder):
        self.arguments, self.folder = arguments, folder
        self.test = self.corpus(self.files("masc-test"))

    def files(self, name):
        parsed, data = self.arguments.parsed, self.arguments.data
        return sorted((parsed / name if parsed else data / name / "tokens").iterdir())

    def corpus(self, files):
        format = None if self.arguments.parsed else "tokens"
        return vpematch.Corpus(files, format=format, jobs=self.arguments.jobs)

    def gold(self, name, part):
        """The ellipsis labels, or the first words of a query's matches in the treebank."""
        if name == ELLIPSIS:
            return self.arguments.data / part / "vpe.tsv"
        path = self.folder / f"{name}.{part}.tsv"
        if not path.exists():
            trees = vpematch.Corpus(self.arguments.data / part / "trees", jobs=self.arguments.jobs)
            table = trees.search(QUERIES[name]).table("file", "sentence", "token")
            rows = (f"{Path(f).stem}\t{s}\t{t}\n" for f, s, t in zip(*table.values(), strict=True))
            path.write_text("file\tsentence\ttoken\n" + "".join(rows), encoding="utf-8")
        return path

    def induced(self, name, files, output, neural=False):
        """With its CPU seconds up to the last report of progress, before any neural pass."""
        labelled = self.corpus(files).labelled(self.gold(name, "masc-train"), subset=True)
        times = [time.process_time()]
        induced = vpematch.induce(
            labelled,
            output=output,
            neural=neural,
            jobs=self.arguments.jobs,
            progress=lambda *_: times.append(time.process_time()),
        )
        return induced, times[-1] - times[0]

    def lines(self, name, pack, neural=False):
        """The F1 of the verdict and of the reranker."""
        scores = self.test.score(pack, self.gold(name, "masc-test"), neural=neural)
        return [line.f1 for line in scores.stages[0].lines[-2:]]

    def accuracy(self):
        rows, neural = {}, self.arguments.neural
        for name in self.arguments.only:
            pack = (self.arguments.packs or self.folder) / name
            induced, seconds = self.induced(name, self.files("masc-train"), pack, neural)
            figures = [induced.scores.stages[0].final.f1, *self.lines(name, pack)]
            rows[name] = figures + (self.lines(name, pack, True)[1:] if neural else []), seconds
            print(name, *map(percent, rows[name][0]), f"{seconds:.0f} s", flush=True)
        table = [[name, *map(percent, own), f"{s:.0f}"] for name, (own, s) in rows.items()]
        columns = zip(*(own for name, (own, _) in rows.items() if name != ELLIPSIS), strict=True)
        table.append(["mean of the queries", *(percent(mean(own)) for own in columns), ""])
        header = ["", "its own estimate", "verdict", "reranker", *["`--neural`"] * neural, "CPU s"]
        print_table("F1 on masc-test", header, table)

    def curve(self):
        curves = {}
        for name in self.arguments.only:
            rows = vpematch.Gold(self.gold(name, "masc-train")).rows()
            counts = Counter(row["file"] for row in rows if row["label"] == "yes")
            for size in sorted({min(size, counts.total()) for size in SIZES}):
                files, pack = self.documents(counts, size), self.folder / f"{name}-{size}"
                self.induced(name, files, pack)
                point = sum(counts[file.stem] for file in files), 100 * self.lines(name, pack)[1]
                curves.setdefault(name, []).append(point)
                print(name, point[0], f"{point[1]:.1f}", flush=True)
        plot(curves)

    def documents(self, counts, size):
        """Drawn at random, until they have about so many `yes` labels."""
        files, chosen, total = self.files("masc-train"), [], 0
        for file in random.Random(0).sample(files, len(files)):
            if total < size and total + counts[file.stem] <= OVERSHOOT * size:
                chosen.append(file)
                total += counts[file.stem]
        return sorted(chosen)


def plot(curves):
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(6.5, 3.6), layout="constrained")
    for (name, points), marker in zip(curves.items(), "osD^v<>", strict=False):
        axes.plot(*zip(*points, strict=True), marker=marker, markersize=4, label=name)
    axes.set(xscale="log", xlabel="yes labels", ylabel="F1 on masc-test")
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(PLOT, metadata={"Date": None})


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=("accuracy", "curve"))
    parser.add_argument("--only", nargs="+", default=[*QUERIES, ELLIPSIS], metavar="NAME")
    parser.add_argument("--neural", action="store_true")
    parser.add_argument("--packs", type=Path, help="a folder in which to keep the packs")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        getattr(Bench(arguments, Path(folder)), arguments.part)()


if __name__ == "__main__":
    main()
