"""Running a pattern file's own examples, and looking it over."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vpematch.api.packs import PackSpec, load_each
from vpematch.api.searches import identity, rule_search
from vpematch.api.stages import every_rule, on_candidates, stages_to
from vpematch.corpus.shard import Shard
from vpematch.errors import InputError, VpematchError
from vpematch.language.program import Example, Program, Rule
from vpematch.match.matcher import Matcher
from vpematch.readers.examples import read_example
from vpematch.stream.shards import ShardStream


class Checked(NamedTuple):
    """What `check` found in one pattern file. All is well if it has no `failures`."""

    name: str
    rules: int
    examples: int
    failures: list[str]
    warnings: list[str]


def check(*packs: PackSpec) -> list[Checked]:
    """Run each rule's `yes` and `no` examples, and see that a pack's model still fits its rules.

    >>> [checked] = vpematch.check("rule modal\\n  match MD\\n  yes (VB swim)")
    >>> checked.failures
    ['rules:3: modal misses its `yes` example']
    """
    return [_checked(pack.program) for pack in load_each(packs, rules_only=True)]


def _checked(program: Program) -> Checked:
    rules = list({identity(rule): rule for rule in every_rule(program)}.values())
    outcomes = [_failure(program, rule, example) for rule in rules for example in rule.examples]
    failures = [*filter(None, outcomes), *_stale_model(program)]
    return Checked(program.name, len(rules), len(outcomes), failures, list(_twins(program)))


def fires_in(program: Program, rule: Rule, example: Shard) -> bool:
    """In a pack, a rule of evidence counts only on a candidate."""
    matcher = Matcher(example, rule_search(program, [rule], ShardStream.of([example])).tallies)
    is_evidence = rule.given or rule in stages_to(program, rule)[-1].rules.values()
    if program.candidates and is_evidence:
        return bool(len(on_candidates(program, matcher, rule).rows))
    return bool(matcher.count(rule))


def _failure(program: Program, rule: Rule, example: Example) -> str | None:
    place = f"{rule.file}:{example.line}"
    shard = _read(example.tree, place)
    if fires_in(program, rule, shard) != example.matches:
        fault = "misses its `yes`" if example.matches else "falsely hits its `no`"
        return f"{place}: {rule.name} {fault} example"
    if not (rule.edits and example.matches):
        return None
    from vpematch.api.rewriting import revision_by
    from vpematch.readers.source import changed

    tallies = rule_search(program, [rule], ShardStream.of([shard])).tallies
    try:
        [(_, text, changes)] = revision_by([(rule, tallies)])(shard).files
    except VpematchError as error:
        return f"{place}: {rule.name} fails on its example: {error}"
    made = changed(text.block.text, changes)
    if example.after and _tokens(made) != _tokens(_read(example.after, place).texts[0].block.text):
        return f"{place}: {rule.name} makes something else of its example:\n{made.strip()}"
    return None


def _read(example: str, place: str) -> Shard:
    try:
        return read_example(example)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _tokens(text: str) -> list[str]:
    return re.findall(r"[()]|[^\s()]+", text)


def _stale_model(program: Program) -> Iterator[str]:
    if program.candidates:
        from vpematch.learn.judge import Judge

        try:
            Judge.open(program)
        except InputError as error:
            yield str(error)


def _twins(program: Program) -> Iterator[str]:
    seen: dict[object, Rule] = {}
    for rule in program.rules.values():
        meaning = rule.query, tuple(rule.emits.values()), rule.edits
        if (first := seen.setdefault(meaning, rule)) is not rule:
            yield f"{rule.file}:{rule.line}: {rule.name} is the same as {first.name}"
    for stage in program.stages:
        yield from _twins(stage)
