"""Hints for syntax errors, chosen by the text on either side of the fault."""

import re

from vpematch.language.source import suggest

KEYWORDS = [
    *("import", "words", "let", "rule", "match", "tree", "view", "where", "emit", "yes", "no"),
    *("candidates", "verdict", "feature", "gold", "report", "group", "set", "then", "tally"),
    "needs",
]
QUOTE = 'a label with a digit first, or with any of $ . , : ? ! % & = #, goes in quotes: "PRP$"'
RELATION = r"[<>$.,:][<>$.,:+`#=-]*"

# The end of the text before the fault, the start of the text after it, and the hint.
HINTS = [
    (r"\A\s*", r"\s*\Z", "a pattern starts with a label, such as VP < MD"),
    (r"[!?]\s*", r"[!?]", "a relation can be negated (!) or optional (?), not both"),
    (r"@\s*", "!", "negation comes first: !@NP"),
    (r"\|?", r"\|\|?\s*[<>$.,]", "one bar joins relations: A < B | < C"),
    (r"[<>]-?\s*\d+\s*", r"[\s)\]]|\Z|[<>$.,]", 'a number here counts children; a word is "1987"'),
    (r"\w[$.]\s*", r"[)\]<>$]|\s*\Z", QUOTE),
    (rf"{RELATION}\s+", r"[\d$.,:?%&#]", QUOTE),
    (r"\$\s*", r"\d", "only <, > and <<< take a number"),
    (r"(\A|\()\s*", r"[\d$.,:?]", QUOTE),
    (r"\{[^}]*[^\s}]\}[^}]*", r"\s*\Z", "leave a space before the closing brace: <... { A ; B }"),
    ("", r"/(?![^\n]*/)", "a regex ends with a second /"),
    ("", r'"(?![^\n]*")', "a string ends with a second quote, on the same line"),
    ("", "[“”]", 'quotes must be straight: "'),
    ("", r"_(?!_)", "any node is written __ (one _ is a word, inside the braces of a sequence)"),
    (r"[<>.,]\+\s*", "", "a chain says what it passes through, in brackets: VP <+(VP) VBN"),
    (rf"{RELATION}\s*", "", "a relation needs a node after it, such as NP, /^VB/ or __"),
    (r"\brule\s+\w+", "[-.]", "a name has letters, digits and underscores"),
]


def hint(before: str, after: str, in_file: bool) -> str:
    recent = before[-200:]
    for ending, start, advice in HINTS:
        if re.search(rf"(?:{ending})\Z", recent) and re.match(start, after):
            return advice
    word = re.match(r"\w+", after)
    if in_file and word and not before.rpartition("\n")[2].strip():
        lines = f"a line starts with one of: {', '.join(KEYWORDS)}"
        if word[0] in KEYWORDS:
            return f"finish the line above; or, if `{word[0]}` belongs to a rule, add `rule NAME`"
        return suggest(word[0].lower(), KEYWORDS, lines)
    for opening, closing in ("()", "[]", "{}"):
        surplus = before.count(opening) - before.count(closing)
        if surplus > 0 and not after.strip():
            return f"a {opening} has no {closing}"
        if surplus <= 0 and after.startswith(closing):
            return f"this {closing} closes nothing"
    return "nodes are joined by relations, as in VP < MD or NP $ (VP << NN)"
