"""A pack's stages, and whether a model was fitted for them."""

from collections.abc import Iterator
from pathlib import Path

from vpematch.errors import InputError, PatternError
from vpematch.language.program import Program, Rule
from vpematch.learn.model import Model
from vpematch.learn.settings import read_settings


def all_stages(program: Program) -> Iterator[Program]:
    yield program
    for stage in program.stages:
        yield from all_stages(stage)


def type_stage(program: Program) -> Program | None:
    return next((stage for stage in program.stages if stage.group), None)


def stage_key(stage: Program, first: Program) -> str:
    """The stage's name in a model file, which outlasts a renaming of the pack's folder."""
    return "pack" if stage is first else f"then {stage.name}"


def candidate_rule(program: Program) -> Rule:
    if program.candidates is None:
        raise PatternError(
            f"{program.path or program.name}: no `candidates RULE` line, so nothing to judge"
        )
    return program.candidates


def check_stages(program: Program) -> None:
    candidate_rule(program)
    stages = list(all_stages(program))
    keys = [stage_key(stage, program) for stage in stages]
    for stage, key in zip(stages, keys, strict=True):
        read_settings(stage)
        if keys.count(key) > 1:
            raise PatternError(f"{stage.path}: two stages are called {stage.name}; rename one")
        if stage.group and (stage is not type_stage(program) or stage.stages):
            raise PatternError(
                f"{stage.path}: a pack has one `group` stage, which its first stage names "
                "and which has no `then` of its own"
            )


def model_path(program: Program) -> Path | None:
    return program.path.with_suffix(".model") if program.path else None


def checked_model(source: Model | Path | str, program: Program) -> Model:
    model = source if isinstance(source, Model) else Model.load(Path(source))
    for stage in all_stages(program):
        fitted = model.stages.get(stage_key(stage, program))
        if fitted and fitted.fingerprint != stage.fingerprint:
            name = "MODEL" if isinstance(source, Model) else source
            raise InputError(
                f"{name}: fitted for other rules than those in {stage.path or stage.name}. "
                f"Use --rules-only, or refit it:\n"
                f"  vpematch fit CORPUS --patterns {program.path or 'PACK'} --gold FILE -o {name}"
            )
    return model
