"""The corpora that the particle pack's stages are fitted on, each with its gold."""

from dataclasses import dataclass
from pathlib import Path

from bench.data.corpora import open_set
from bench.data.informal import write_copy
from bench.particles import sentences
from bench.particles.gold import FITTED
from bench.particles.labels import COLUMNS, LABELS, in_trees, read_rows, scheme, write_rows
from bench.particles.unlabelled import write_unlabelled

# Set, folder, view and weight.
MIX = [
    ("masc-train", "tokens", None, 1.0),
    ("ewt-train", "tokens", None, 1.0),
    ("ewt-dev", "tokens", None, 1.0),
    ("craft", "tokens", None, 0.5),
    ("masc-train", "charniak", None, 0.4),
    ("ewt-train", "charniak", None, 0.2),
    ("masc-train", "charniak", "chunks", 0.1),
    ("masc-train", "charniak", "tags", 0.4),
    ("masc-train", "trees", None, 0.3),
    ("ewt-train", "trees", None, 0.3),
]
CHATTY_WEIGHT = 0.4
WRITTEN_WEIGHT = 2.0


@dataclass
class FittingSets:
    data: Path
    parsed: Path | None
    work: Path
    """An empty folder, for the sets and the gold that are made here."""

    def pairs(self):
        """For pairs, valence and types."""
        gold = {name: self._pair_gold(name) for name in FITTED}
        tokens = self.data / "masc-train" / "tokens"
        write_copy(tokens, gold["masc-train"], self.work / "chatty-masc-train")
        chatty = self._made("chatty-masc-train").labelled(gold["masc-train"], weight=CHATTY_WEIGHT)
        written = (self._written(WRITTEN_WEIGHT, view) for view in (None, "tags"))
        return [*self._mixed(MIX, gold), chatty, *written]

    def kinds(self):
        """EWT draws another line than Penn's, so it is followed only in its own trees."""
        mix = [part for part in MIX if scheme(part[0]) == "penn" or part[1] == "trees"]
        return self._mixed(mix, {name: self._kind_gold(name) for name in FITTED})

    def idioms(self):
        mix = [part for part in MIX if scheme(part[0]) == "ud"]
        gold = {name: LABELS / name / "idiomatic.tsv" for name, *_ in mix}
        return [*self._mixed(mix, gold), self._written(0.5)]

    def unlabelled(self):
        write_unlabelled(self.work / "particles-unlabelled" / "tokens")
        return self._made("particles-unlabelled")

    def listing(self, sites):
        """Partial gold, which confines a matrix to these sites."""
        places = zip(sites["file"], sites["sentence"], sites["token"], strict=True)
        rows = (f"{Path(file).stem}\t{sentence}\t{token}\tno\n" for file, sentence, token in places)
        path = self.work / "listed.tsv"
        path.write_text("".join(["# partial\nfile\tsentence\ttoken\tlabel\n", *rows]), "utf-8")
        return path

    def _mixed(self, mix, gold):
        return [
            open_set(self.data, self.parsed, name, folder).labelled(
                gold[name], view=view, weight=weight
            )
            for name, folder, view, weight in mix
        ]

    def _made(self, name):
        is_parsed = self.parsed and (self.parsed / name).exists()
        return open_set(self.work, self.parsed if is_parsed else None, name, "tokens")

    def _written(self, weight, view=None):
        gold = sentences.write_set(self.work / "particles-written")
        return self._made("particles-written").labelled(gold, view=view, weight=weight)

    def _pair_gold(self, name):
        """An `unsure` word is a `no` where the tree gives it another use, as in "right away"."""
        others = in_trees(self.data, name, f"{scheme(name)}_other_use")
        rows = read_rows(LABELS / name / "vpc-all.tsv").items()
        kept = (row for at, row in rows if row["label"] == "yes" or at not in others)
        columns = [column for column in COLUMNS if column != "kind"]
        return write_rows(self.work / f"{name}-pairs.tsv", kept, columns)

    def _kind_gold(self, name):
        """The pack may report an `unsure` word, as in "went back to", but it is no PRT."""
        hedged = read_rows(LABELS / name / "vpc.tsv")
        rows = (
            row | {"label": "yes", "kind": "adverb"} if at not in hedged else row
            for at, row in read_rows(LABELS / name / "vpc-all.tsv").items()
        )
        return write_rows(self.work / f"{name}-kinds.tsv", rows)
