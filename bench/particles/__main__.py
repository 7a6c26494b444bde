"""The pack against spaCy's own labels, for docs/accuracy.md, and the tables of docs/papers.md.

python -m bench.particles DATA [--parsed FOLDER] [--work FOLDER]
"""

from pathlib import Path
from typing import NamedTuple

from bench.data.corpora import argument_parser, open_set
from bench.particles.fit import FOLDER
from bench.particles.gold import read_types, type_figures
from bench.particles.labels import LABELS, TREE_RULES, read_rows
from bench.tables import figures, print_table

SETS = ("masc-test", "ewt-test")
SYSTEMS = {
    "--rules-only": ("pack.vpm", {"rules_only": True}),
    "no-lists.vpm": ("no-lists.vpm", {}),
    "vpc": ("pack.vpm", {}),
    "--neural": ("pack.vpm", {"neural": True}),
}


class Occurrence(NamedTuple):
    verb_token: str
    pair: tuple
    kind: str
    valence: str


def occurrences(results, verb, valence="valence"):
    """By file, sentence and token."""
    names = f"{verb}.token", f"lower({verb}.lemma)", "word", "kind", valence
    return {
        (Path(file).stem, int(sentence), int(token)): Occurrence(at, (lemma, word), *rest)
        for file, sentence, token, at, lemma, word, *rest in results.count_by(
            "file", "sentence", "token", *names
        )
    }


def spacy_labels(corpus):
    """The occurrences and the types. The labels give no valence."""
    found = occurrences(corpus.run(TREE_RULES, rule="spacy_label"), "governor", '""')
    return found, {own.pair for own in found.values()}


def pack_results(corpus, pack, reranking):
    results = corpus.run(FOLDER / pack, **reranking)
    found = occurrences(results, "verb")
    # Without a stage for types, they are those of the occurrences.
    if pack == "no-lists.vpm":
        return found, {own.pair for own in found.values()}
    return found, {(row["verb"], row["particle"]) for row in results.types()}


def pair_figures(found, rows):
    """Precision, recall and F1 of pairs, and the share of right ones whose valence is right."""
    right = {(at, row["verb_token"]) for at, row in rows.items() if row["label"] == "yes"}
    pairs = {(at, own.verb_token) for at, own in found.items() if not is_unsure(at, rows)}
    valences = [(found[at].valence, rows[at].get("valence")) for at, _ in pairs & right]
    agree = [ours == theirs for ours, theirs in valences if ours and theirs]
    return [*figures(pairs, right), f"{100 * sum(agree) / len(agree):.1f}" if agree else ""]


def is_unsure(place, rows):
    return place in rows and rows[place]["label"] == "unsure"


def only_at_unsure(found, rows):
    """The types of which the gold has no way to say that they are wrong."""
    elsewhere = {own.pair for at, own in found.items() if not is_unsure(at, rows)}
    return {own.pair for own in found.values()} - elsewhere


def outcomes(options, name):
    corpus = open_set(options.data, options.parsed, name, "tokens")
    yield "tokens", "spaCy's labels", spacy_labels(corpus)
    for title, system in SYSTEMS.items():
        yield "tokens", f"`{title}`", pack_results(corpus, *system)
    for folder in ("charniak", "trees"):
        corpus = open_set(options.data, options.parsed, name, folder)
        yield folder, "`vpc`", pack_results(corpus, *SYSTEMS["vpc"])


def print_pack_tables(options):
    pairs, types = [], []
    for name in SETS:
        every, penn = (read_rows(LABELS / name / gold) for gold in ("vpc-all.tsv", "vpc.tsv"))
        gold = read_types(name, "vpc-all.tsv")
        for folder, title, (found, lexicon) in outcomes(options, name):
            particles = {at: own for at, own in found.items() if own.kind == "particle"}
            row = [name, folder, title]
            pairs.append([*row, *pair_figures(found, every), pair_figures(particles, penn)[2]])
            left_out = only_at_unsure(found, every) - gold.right
            types.append([*row, *type_figures(lexicon - left_out, gold)])
    header = ["set", "input", "system", "precision", "recall", "F1"]
    print_table("Pairs", [*header, "valence", "F1, particles"], pairs)
    print_table("Types", [*header, "F1, seen", "F1, unseen"], types)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--work", type=Path, help="add the paper's tables; keep its chunks here")
    options = parser.parse_args()
    print_pack_tables(options)
    if options.work:
        from bench.particles.paper import print_tables

        print_tables(options)
