"""An English word's inflected forms, from its lemma and a tag."""

from vpematch.corpus.lemmas import look_up, respelt_ending
from vpematch.corpus.tables import load_table


def inflected(lemma: str, tag: str) -> str:
    """In lower case. A lemma that has no such form stays as it is."""
    table, lemma = load_table("inflections"), lemma.lower()
    if lemma in table["forms"].get(tag, ()):
        return str(table["forms"][tag][lemma])
    if tag not in table["columns"]:
        return lemma
    word_class, *columns = table["columns"][tag]
    forms = look_up("infl_lu", lemma, word_class).split(",")
    for column in columns:
        if column <= len(forms) and forms[column - 1]:
            return str(forms[column - 1].partition("/")[0])
    return respelt_ending(lemma, table["spellings"].get(table["endings"].get(tag), ()))
