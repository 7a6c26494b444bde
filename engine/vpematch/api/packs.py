"""From the names of packs and rules to the searches that they stand for."""

import os
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, TypeAlias

from vpematch.api.query import Search
from vpematch.api.stages import every_rule
from vpematch.errors import PatternError, VpematchError
from vpematch.language.load import bundled_packs, find_packs, load_file, load_text
from vpematch.language.program import Program, Rule
from vpematch.stream.shards import ShardStream

if TYPE_CHECKING:
    from vpematch.learn.examples import Labelled

PackSpec: TypeAlias = "str | PathLike[str] | Program"


def load_packs(specs: Sequence[PackSpec]) -> list[Program]:
    """A file that is named twice is loaded once."""
    programs: dict[object, Program] = {}
    for spec in specs or bundled_packs():
        if isinstance(spec, Program):
            programs[spec] = spec
        elif isinstance(spec, str) and is_rule_text(spec):
            programs[spec] = load_text(spec, f"rules{len(programs) or ''}")
        else:
            programs |= {path.resolve(): load_file(path) for path in find_packs(fspath(spec))}
    return list(programs.values())


def one_pack(spec: PackSpec) -> Program:
    programs = load_packs([spec])
    if len(programs) != 1:
        raise VpematchError(f"{spec} holds {len(programs)} pattern files; name one of them")
    return programs[0]


def labelled(
    stream: ShardStream, gold: Sequence["str | PathLike[str]"], subset: bool
) -> list["Labelled"]:
    from vpematch.learn.examples import Labelled
    from vpematch.learn.gold import read_gold

    return [Labelled(stream, read_gold(fspath(path) for path in gold), subset=subset)]


def is_rule_text(text: str) -> bool:
    return "\n" in text or text.lstrip().startswith("rule ")


def searches(
    programs: Sequence[Program], stream: ShardStream, rule: str | None, reranking: Mapping[str, Any]
) -> list[Search]:
    judging = [] if rule else [program for program in programs if program.candidates]
    _check_reranking(reranking, len(judging))
    if rule:
        return _named_rule(programs, stream, rule)
    chosen: list[Search] = []
    seen: set[tuple[str, str]] = set()
    for program in programs:
        if program in judging:
            chosen.append(_pack_search(program, stream, reranking))
        # A rule that two of the files import is run once.
        elif rules := [own for own in program.rules.values() if identity(own) not in seen]:
            seen.update(map(identity, rules))
            chosen.append(rule_search(program, rules, stream))
    if not chosen:
        raise PatternError(f"{programs[0].path or programs[0].name} has no rules")
    return chosen


def identity(rule: Rule) -> tuple[str, str]:
    return os.path.realpath(rule.file), rule.name


def rule_search(program: Program, rules: Sequence[Rule], stream: ShardStream) -> Search:
    if not program.tallies and not program.stages:
        return Search(program, rules)
    from vpematch.learn.judge import Judge

    return Search(program, rules, tallies=Judge(program).tally(stream, types=True))


def _pack_search(program: Program, stream: ShardStream, reranking: Mapping[str, Any]) -> Search:
    from vpematch.learn.judge import Judge

    pack = Judge.open(program, **reranking)
    return Search(program, pack=pack, tallies=pack.tally(stream))


def _check_reranking(reranking: Mapping[str, Any], packs: int) -> None:
    for name in ("model", "threshold", "neural"):
        if not packs and reranking.get(name) is not None and reranking[name] is not False:
            raise VpematchError(f"--{name} applies to a pack with candidates, not to plain rules")
    if packs > 1 and reranking.get("model"):
        raise VpematchError("a model belongs to one pack: name it, as in --patterns vpe")


def _named_rule(programs: Sequence[Program], stream: ShardStream, name: str) -> list[Search]:
    rules = {program: {r.name: r for r in reversed(every_rule(program))} for program in programs}
    found = [rule_search(p, [own[name]], stream) for p, own in rules.items() if name in own]
    if not found:
        from difflib import get_close_matches

        known = sorted({known for own in rules.values() for known in own})
        near = get_close_matches(name, known) or known
        raise PatternError(f"there is no rule called {name}; try {', '.join(near)}")
    # Packs that import one file share its rules.
    return list({identity(s.rules[0]): s for s in found}.values())
