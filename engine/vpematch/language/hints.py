"""Syntax errors, with hints chosen by the text on either side of the fault."""

import re

from vpematch.errors import PatternError
from vpematch.language.source import Source, closest, suggest

QUOTE = 'a label with a digit first, or with any of $ . , : ? ! % & = #, goes in quotes: "PRP$"'
RELATION = r"[<>$.,:][<>$.,:+`#=-]*"

# The end of the text before the fault, the start of the text after it, and the hint.
HINTS = [
    (r"\A\s*", r"\s*\Z", "a pattern starts with a label, such as VP < MD"),
    (r"-\[\s*", r"\^", "negation is written with !, as in -[!punct]->"),
    (r"-\[[^\]]*", r"\|\s*[!@]", "! and @ come once, and cover the whole list: -[!@obj|obl]->"),
    (r"-\[[^\]]*", r"\]|\s*\Z|=", "an arc is written A -[obj]-> B, or B <-[obj]- A"),
    (r"\s", "->", "an arc of any relation is written -[]->"),
    (r"\]->?\+?\s*", "", "an arc needs a node after it, such as %upos(NOUN) or __"),
    (r"%dep\([^)]*", "[:@]", 'a subtype goes in quotes, %dep("nsubj:pass"), or use <-[@nsubj]- __'),
    (r"%(feat|misc)\([^)]*", r"!", "negation comes first: !%feat(Case=Dat)"),
    (r"%(feat|misc)\([^)]*", "", "each test has one name: %feat(Case=Dat) == %feat(Number=Sing)"),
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


def syntax_error(
    source: Source, start: int, fault: int, keywords: tuple[str, ...], cut_short: bool = False
) -> PatternError:
    """`start` is where the faulty line starts. With `cut_short`, it ends at the fault."""
    before, after = source.text[start:fault], "" if cut_short else source.text[fault:]
    problem = (
        f"unexpected `{after.split(None, 1)[0][:20]}`" if after.strip() else "it ends too soon"
    )
    problem = "".join(char if char.isprintable() else "?" for char in problem)
    return source.error(fault, problem, _hint(before, after, keywords))


def likely_keyword(line: str, keywords: tuple[str, ...]) -> str:
    word = re.match(r"\w{,20}", line)
    return next(iter(closest(word[0].lower() if word else "", keywords)), "")


def _hint(before: str, after: str, keywords: tuple[str, ...]) -> str:
    recent = before[-200:]
    for ending, start, advice in HINTS:
        if re.search(rf"(?:{ending})\Z", recent) and re.match(start, after):
            return advice
    word = re.match(r"\w+", after)
    if keywords and word and not before.rpartition("\n")[2].strip():
        lines = f"a line starts with one of: {', '.join(keywords)}"
        if word[0] in keywords:
            return "finish the line above"
        return suggest(word[0].lower(), keywords, lines)
    for opening, closing in ("()", "[]", "{}"):
        surplus = before.count(opening) - before.count(closing)
        if surplus > 0 and not after.strip():
            return f"a {opening} has no {closing}"
        if surplus <= 0 and after.startswith(closing):
            return f"this {closing} closes nothing"
    return "nodes are joined by relations, as in VP < MD or NP $ (VP << NN)"
