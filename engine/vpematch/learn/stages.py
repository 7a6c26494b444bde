"""A pack's stages, and whether a model was fitted for them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vpematch.errors import InputError, PatternError
from vpematch.language.editions import editions
from vpematch.language.fingerprints import fingerprints
from vpematch.language.program import Program, Rule
from vpematch.learn.model import WHOLE_STAGE, Model, StageModel
from vpematch.learn.settings import read_settings

FIRST, NEURAL = "pack", "neural"
"""In a model file, the names of the first stage and of its second pass."""
SHOWN = 5
EVERY_LEAF = "every_leaf_is_a_word"
"""In `Model.about`, for one that was fitted before treebanks had conventions."""


def type_stage(program: Program) -> Program | None:
    return next((stage for stage in program.stages if stage.group), None)


def stage_key(stage: Program, first: Program) -> str:
    """The stage's name in a model file, which outlasts a renaming of the pack's folder."""
    return FIRST if stage is first else f"then {stage.name}"


def candidate_rule(program: Program) -> Rule:
    if program.candidates is None:
        raise PatternError(
            f"{program.path or program.name}: no `candidates RULE` line, so nothing to judge"
        )
    return program.candidates


def check_stages(program: Program) -> None:
    candidate_rule(program)
    stages = list(program.all_stages())
    counted: dict[str, object] = {}
    keys = [stage_key(stage, program) for stage in stages]
    for stage, key in zip(stages, keys, strict=True):
        read_settings(stage)
        if keys.count(key) > 1:
            raise PatternError(f"{stage.path}: two stages are called {stage.name}; rename one")
        for name, tally in stage.tallies.items():
            meaning = tally.query, tuple(tally.emits.values())
            if counted.setdefault(name, meaning) != meaning:
                raise PatternError(
                    f"{tally.file}:{tally.line}: another stage tallies a different rule "
                    f"that is also called {name}; rename one"
                )
        if stage.group and (stage is not type_stage(program) or stage.stages):
            raise PatternError(
                f"{stage.path}: a pack has one `group` stage, which its first stage names "
                "and which has no `then` of its own"
            )


def model_path(program: Program) -> Path | None:
    return program.path.with_suffix(".model") if program.path else None


def as_fitted(source: Model | Path | str, program: Program) -> tuple[Program, Model]:
    """The pack with the edition of the bundled files that the model was fitted on, and the model.

    If the pack no longer fits that edition, its own is tried.
    """
    model = source if isinstance(source, Model) else Model.load(Path(source))
    edition = model.edition if model.edition in editions() else max(editions())
    if program.reloaded and edition != program.edition:
        with suppress(InputError, PatternError):
            earlier = program.reloaded(edition)
            return earlier, checked_model(model, earlier)
    return program, checked_model(model, program, "MODEL" if model is source else str(source))


def checked_model(model: Model, program: Program, name: str = "MODEL") -> Model:
    """The model with its stages under the names that they have now, if it fits the pack.

    A later stage is known by its fingerprints, so its file may have been renamed.
    """
    stages = {stage_key(stage, program): stage for stage in program.all_stages()}
    wanted = {key: fingerprints(stage) for key, stage in stages.items()}

    def fits(fitted: StageModel, key: str) -> bool:
        if WHOLE_STAGE in fitted.fingerprints:
            from vpematch.learn.format1 import fingerprint

            return fitted.fingerprints[WHOLE_STAGE] == fingerprint(stages[key])
        return fitted.fingerprints == wanted[key]

    def refusal(problem: str) -> InputError:
        return InputError(
            f"{name}: {problem}. Use --rules-only, or refit it:\n"
            f"  vpematch fit CORPUS --patterns {program.path or 'PACK'} --gold FILE -o {name}"
        )

    if FIRST not in model.stages:
        raise refusal("it has no first stage")
    in_place = {key for key, own in model.stages.items() if key in stages and fits(own, key)}
    free, claimed = stages.keys() - in_place - {FIRST}, {}
    for old, fitted in model.stages.items():
        if old == NEURAL:  # The second pass reads the first stage's columns.
            claimed[old] = replace(fitted, fingerprints={})
            continue
        keys = [old] if old in in_place else [k for k in free if old != FIRST and fits(fitted, k)]
        if len(keys) == 1:
            free -= {keys[0]}
            claimed[keys[0]] = replace(fitted, fingerprints=wanted[keys[0]])
        elif old in stages:
            where, changes = stages[old].path or stages[old].name, _changes(fitted, wanted[old])
            raise refusal(f"fitted for other rules than those in {where}{changes}")
        else:
            raise refusal(
                f"fitted with a later stage, {old.removeprefix('then ')}.vpm, but "
                f"{'more than one' if keys else 'no'} stage of this pack has its rules"
            )
    is_released = WHOLE_STAGE in model.stages[FIRST].fingerprints
    about = {**model.about, EVERY_LEAF: True} if is_released else model.about
    return replace(model, stages=claimed, edition=program.edition, about=about)


def completed(new: Model, old: Model, program: Program) -> Model:
    """The new model, with each stage that only the old one has and that still fits the pack."""
    for key in [key for key in old.stages if key not in new.stages]:
        with suppress(InputError):
            if key == NEURAL:  # It reads the first stage's columns, and has no fingerprints.
                checked_model(Model({FIRST: old.stages[FIRST]}), program)
            checked_model(both := new | Model({key: old.stages[key]}), program)
            new = both
    return new


def _changes(fitted: StageModel, now: Mapping[str, str]) -> str:
    then = fitted.fingerprints
    if WHOLE_STAGE in then:
        return ""
    changes = [
        f"`{part}` {'is new' if part not in then else 'has changed' if part in now else 'is gone'}"
        for part in {**now, **then}
        if now.get(part) != then.get(part)
    ]
    rest = [f"and {len(changes) - SHOWN} more"] if len(changes) > SHOWN else []
    return f" ({', '.join(changes[:SHOWN] + rest)})"
