"""From loaded packs and the name of a rule to the search that they stand for."""

import os
from collections.abc import Hashable, Sequence

from vpematch.api.query import Search, SearchSet
from vpematch.api.results import Results
from vpematch.api.searched import Searched
from vpematch.api.stages import every_rule
from vpematch.arguments import known_view, string
from vpematch.errors import PatternError
from vpematch.language.program import Program, Rule
from vpematch.stream.shards import ShardStream


def results_of(
    corpus: Searched,
    packs: Sequence[Search],
    rule: str | None = None,
    all_ways: bool = False,
    view: str | None = None,
) -> Results:
    """`packs` have only their programs and judges as yet. This adds the rules and tallies."""
    view, rule = known_view(view), string("a rule's name", rule or "")
    programs = [search.program for search in packs]
    stream = corpus.stream
    chosen = _named_rule(programs, stream, view, rule) if rule else _whole(packs, stream, view)
    title = rule or ", ".join(program.name for program in programs)
    return Results(corpus, SearchSet(chosen, "all" if all_ways else "first", view), title)


def identity(rule: Rule) -> Hashable:
    """Packs that were loaded from text share a name, so the file alone does not tell."""
    return os.path.realpath(rule.file), rule.name, rule.query, tuple(rule.emits.items())


def rule_search(
    program: Program, rules: Sequence[Rule], stream: ShardStream, view: str | None = None
) -> Search:
    if not program.tallies and not program.stages:
        return Search(program, rules)
    from vpematch.learn.judge import Judge

    return Search(program, rules, tallies=Judge(program).tally(stream, types=True, view=view))


def _whole(packs: Sequence[Search], stream: ShardStream, view: str | None) -> list[Search]:
    chosen: list[Search] = []
    seen: set[Hashable] = set()
    for program, _, judge, _ in packs:
        if judge:
            chosen.append(Search(program, pack=judge, tallies=judge.tally(stream, view=view)))
        # A rule that two of the files import is run once.
        elif rules := [own for own in program.rules.values() if identity(own) not in seen]:
            seen.update(map(identity, rules))
            chosen.append(rule_search(program, rules, stream, view))
    if not chosen:
        raise PatternError(f"{packs[0].program.path or packs[0].program.name} has no rules")
    return chosen


def _named_rule(
    programs: Sequence[Program], stream: ShardStream, view: str | None, name: str
) -> list[Search]:
    rules = {program: {r.name: r for r in reversed(every_rule(program))} for program in programs}
    found = [rule_search(p, [own[name]], stream, view) for p, own in rules.items() if name in own]
    if not found:
        from difflib import get_close_matches

        known = sorted({known for own in rules.values() for known in own})
        near = get_close_matches(name, known) or known
        raise PatternError(f"there is no rule called {name}; try {', '.join(near)}")
    # Packs that import one file share its rules.
    return list({identity(s.rules[0]): s for s in found}.values())
