"""A pack with a later stage, and labels for it on the sample, for the tests of what shows one."""

import vpematch

RULES = """\
candidates wh_word
rule wh_word
  match /^W(P|DT|RB)/
rule no_clause "the wh-phrase is all of its clause"
  match __ >> (/^WH/ >: @SBAR)
rule final
  match __ .{ "."|"?" }
feature word
verdict no_clause and final
report kind = "sluice"
then "source.vpm"
"""
SOURCE = """\
candidates earlier_clause
rule earlier_clause
  match __ ,,1 (@S=clause < @VP !<< (/^WH/ >: @SBAR))
verdict 1000 + clause.sentence
report antecedent = span(clause, clause)
"""
SLUICES = {1, 3, 6, 9, 11, 14, 16, 18, 20, 22, 24, 26, 28, 30}


def write_pack(folder):
    (folder / "source.vpm").write_text(SOURCE)
    (folder / "sluices.vpm").write_text(RULES)
    return folder / "sluices.vpm"


def label_of(file, sentence):
    return "yes" if "mystery" in file and sentence in SLUICES else "no"


def write_gold(folder, count=None):
    matches = vpematch.Corpus.sample().search("/^W(P|DT|RB)/")[:count]
    rows = [
        f"{m.file[7:-4]}\t{m.sentence}\t{m.token}\t{label_of(m.file, m.sentence)}\n"
        for m in matches
    ]
    (folder / "gold.tsv").write_text("# partial\nfile\tsentence\ttoken\tlabel\n" + "".join(rows))
    return folder / "gold.tsv"
