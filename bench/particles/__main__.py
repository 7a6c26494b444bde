"""The tables of docs/vpc.md: the pack against spaCy's own label, and the paper's tables.

python -m bench.particles DATA [--parsed FOLDER] [--work FOLDER]
"""

from pathlib import Path

from bench.data.corpora import argument_parser, open_set
from bench.particles.fit import FOLDER
from bench.particles.gold import read_entries, read_types, type_figures
from bench.tables import figures, print_table

SETS = ("masc-test", "ewt-test")
SYSTEMS = {
    "--rules-only": ("pack.vpm", {"rules_only": True}),
    "no-lists.vpm": ("no-lists.vpm", {}),
    "vpc": ("pack.vpm", {}),
    "--neural": ("pack.vpm", {"neural": True}),
}


def spacy_label(corpus):
    """Each particle's verb and valence (which the label does not give), and the types."""
    matches = corpus.search("%dep(prt)")
    places = matches.count_by("file", "sentence", "token", "governor.token")
    tokens = {(Path(f).stem, int(s), int(t)): (verb, None) for f, s, t, verb in places}
    return tokens, set(matches.count_by("lower(governor.lemma)", "word"))


def pack_results(corpus, pack, reranking):
    results = corpus.run(FOLDER / pack, **reranking)
    names = "file", "sentence", "token", "verb.token", "valence"
    tokens = {
        (Path(file).stem, int(sentence), int(token)): (verb, valence)
        for file, sentence, token, verb, valence in results.count_by(*names)
    }
    # Without a stage for types, they are those of the occurrences.
    if pack == "no-lists.vpm":
        return tokens, set(results.count_by("lower(verb.lemma)", "word"))
    return tokens, {(row["verb"], row["particle"]) for row in results.types()}


def token_figures(tokens, entries):
    """Precision, recall and F1 of pairs, and the share of right ones whose valence is right."""
    unsure = {at for at, row in entries.items() if row["label"] == "unsure"}
    right = {(at, row["verb_token"]) for at, row in entries.items() if row["label"] == "yes"}
    found = {(at, verb) for at, (verb, _) in tokens.items() if at not in unsure}
    valences = [(tokens[at][1], entries[at].get("valence")) for at, _ in found & right]
    agree = [ours == theirs for ours, theirs in valences if ours and theirs]
    return [*figures(found, right), f"{100 * sum(agree) / len(agree):.1f}" if agree else ""]


def outcomes(options, name):
    corpus = open_set(options.data, options.parsed, name, "tokens")
    yield "tokens", "spaCy's `prt`", spacy_label(corpus)
    for title, system in SYSTEMS.items():
        yield "tokens", f"`{title}`", pack_results(corpus, *system)
    for folder in ("charniak", "trees"):
        yield (
            folder,
            "`vpc`",
            pack_results(open_set(options.data, options.parsed, name, folder), *SYSTEMS["vpc"]),
        )


def print_pack_tables(options):
    pairs, types = [], []
    for name in SETS:
        entries, gold = read_entries(options.data, name), read_types(options.data, name)
        for folder, title, (tokens, found) in outcomes(options, name):
            pairs.append([name, folder, title, *token_figures(tokens, entries)])
            types.append([name, folder, title, *type_figures(found, gold)])
    header = ["set", "input", "system", "precision", "recall", "F1"]
    print_table("Pairs", [*header, "valence"], pairs)
    print_table("Types", [*header, "F1, seen", "F1, unseen"], types)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--work", type=Path, help="add the paper's tables; keep its chunks here")
    options = parser.parse_args()
    print_pack_tables(options)
    if options.work:
        from bench.particles.paper import print_tables

        print_tables(options)
