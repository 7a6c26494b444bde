"""CoNLL-U says some things twice. After the last edit, the copies follow the cells that changed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from vpematch.corpus.labels import passing
from vpematch.corpus.tables import load_table
from vpematch.editing.word_lines import WordLines
from vpematch.readers.dependencies.comments import CONSTITUENCY
from vpematch.readers.dependencies.plus import BLANK

TEXT = re.compile(r"(\ufeff?\s*#\s*text\s*=[ \t]*)(.*?)(\s*)")
OTHER_TEXT = "edited sentences whose `# text` did not spell their words, and is left as it was"
OTHER_ARCS = "edited sentences whose DEPS has arcs beside the basic ones, left as they were"
OTHER_TREE = "edited sentences whose `# constituency` tree is left as it was"


def follow_edits(lines: WordLines) -> Counter[str]:
    """Gives notes of what could not follow."""
    misc = lines.changed("MISC")
    spaced = (line for line in misc if _is_glued(misc[line]) != _is_glued(lines.get(line, "MISC")))
    respelt = lines.trees_of({*lines.changed("FORM"), *spaced})
    rehung = {*lines.changed("HEAD"), *lines.changed("DEPREL")}
    edited = respelt | lines.trees_of({*rehung, *lines.changed("XPOS")})
    notes = {
        OTHER_TEXT: sum(not _follow_in_text(lines, tree) for tree in respelt),
        OTHER_ARCS: len(_follow_in_deps(lines, rehung - lines.changed("DEPS").keys())),
        OTHER_TREE: sum(tree in edited for tree, _ in lines.comments(CONSTITUENCY)),
    }
    return +Counter(notes)


def _follow_in_text(lines: WordLines, tree: int) -> bool:
    """Whether it could. All but the changed tokens and spaces stays as the text had it."""
    tokens = list(_tokens(lines, tree))
    for line in lines.text_lines.get(tree, ()):
        if not (comment := TEXT.fullmatch(lines.line(line))):
            continue
        opening, rest, ending = comment.groups()
        for token in tokens:
            if not rest.startswith(old := lines.was(token, "FORM")):
                return False
            after = rest[len(old) :]
            rest, is_glued = after.lstrip(), _is_glued(lines.get(token, "MISC"))
            gap = after.removesuffix(rest)
            if is_glued != _is_glued(lines.was(token, "MISC")) and rest:
                gap = "" if is_glued else gap or " "
            opening += lines.get(token, "FORM") + gap
        lines.put_line(line, opening + rest + ending)
    return True


def _tokens(lines: WordLines, tree: int) -> Iterator[int]:
    """Their lines. A multiword token that was its words run together, as *don't* is, stays so."""
    words, inside = lines.words(tree), set[int]()
    for line in lines.rows(tree):
        first, dash, last = lines.get(line, "ID").partition("-")
        if dash:
            inside.update(own := words[int(first) - 1 : int(last)])
            if lines.get(line, "FORM") == "".join(lines.was(word, "FORM") for word in own):
                lines.put(line, "FORM", "".join(lines.get(word, "FORM") for word in own))
        if "." not in first and line not in inside:
            yield line


def _is_glued(misc: str) -> bool:
    return "SpaceAfter=No" in misc.split("|")


def _follow_in_deps(lines: WordLines, rehung: Collection[int]) -> set[int]:
    """Move each enhanced arc that repeated a basic one. Gives the trees that have others too."""
    deps = lines.shard.word_table.deps
    if not (deps and rehung):
        return set()
    unsure, case_marked = [], set(load_table("dependencies-ud")["case_marked"])
    for line in rehung:
        if (cell := lines.get(line, "DEPS")) == BLANK:
            continue
        old = f"{lines.was(line, 'HEAD')}:{lines.was(line, 'DEPREL')}:"
        new = [lines.get(line, "HEAD"), *lines.get(line, "DEPREL").split(":")]
        arcs = cell.split("|")
        basic = next((arc for arc in arcs if f"{arc}:".startswith(old)), None)
        if basic is None:
            unsure.append(line)
            continue
        # The rest is such as the preposition in `obl:in`, which an `obj` cannot have.
        rest = [part for part in basic[len(old) :].split(":") if part and part not in new]
        relations = {old.split(":")[1], new[1]}
        suits = len(relations) == 1 or relations <= case_marked
        arcs[arcs.index(basic)] = ":".join(new + rest * suits)
        lines.put(line, "DEPS", "|".join(sorted(set(arcs), key=_order)))
    shared = lines.word_line[np.flatnonzero(passing(deps, lambda cell: "|" in cell))]
    return lines.trees_of(unsure) | lines.trees_of(rehung) & lines.trees_of(shared.tolist())


def _order(arc: str) -> tuple[list[int], str]:
    head, _, relation = arc.partition(":")
    return list(map(int, re.findall(r"\d+", head))), relation
