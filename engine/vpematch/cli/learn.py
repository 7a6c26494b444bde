"""Fit a pack's reranker to gold labels, or score its rules and reranker against them."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from vpematch.cli import terminal
from vpematch.cli.options import add_corpus_options, add_model_options, open_corpus, positive
from vpematch.errors import VpematchError
from vpematch.files import STANDARD_OUTPUT, check_output, refuse_inputs

if TYPE_CHECKING:
    from vpematch.language.program import Program
    from vpematch.learn.examples import Labelled
    from vpematch.learn.scoring import Scores


def add_fit_arguments(parser: ArgumentParser) -> None:
    parser.description = "Fit a pack's reranker to gold labels, and cross-validate it."
    parser.epilog = """examples:
  vpematch fit trees/ --patterns sluicing/ --gold labels.tsv
  vpematch fit trees/ parsed/ --patterns vpe --gold vpe.tsv -o mine.model"""
    _add_shared_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="MODEL", help="where to save it (beside a pack of your own)")
    add("--folds", type=positive, default=5, metavar="N", help="for cross-validation (5)")
    add("--neural", action="store_true", help="fit a second pass too, with a pretrained encoder")


def add_score_arguments(parser: ArgumentParser) -> None:
    parser.description = "Score each rule, the rules' verdict and the reranker against gold labels."
    parser.epilog = """examples:
  vpematch score trees/ --patterns vpe --gold vpe.tsv --errors
  vpematch score tokens/ --from tokens --patterns vpc --gold vpc.tsv --to json"""
    _add_shared_arguments(parser)
    add_model_options(parser)
    parser.add_argument("--rules-only", action="store_true", help="leave the reranker out")


def _add_shared_arguments(parser: ArgumentParser) -> None:
    add_corpus_options(parser)
    add = parser.add_argument
    add("--patterns", required=True, metavar="PACK", help="vpe, vpc, a .vpm file or a folder")
    add("--gold", required=True, action="append", metavar="FILE", help="labels; repeatable")
    add("--subset", action="store_true", help="ignore gold rows for files that the corpus lacks")
    add("--errors", action="store_true", help="list the errors in context")
    add("--to", choices=("text", "json", "jsonl", "html"), default="text", help="output (text)")


def fit(arguments: Namespace) -> int:
    from vpematch import load
    from vpematch.learn import fitting
    from vpematch.learn.model import MODELS

    if arguments.folds < 2:
        raise VpematchError("cross-validation needs --folds of 2 or more")
    program = load(arguments.patterns, rules_only=True).program
    corpus = _labelled(arguments)
    output = _output(arguments, program)
    inputs = [*corpus.stream.inputs, *program.files, *arguments.gold]
    check_output(output, inputs, MODELS)
    refuse_inputs([STANDARD_OUTPUT], inputs)
    fitted = fitting.fit(program, [corpus], arguments.folds, arguments.jobs)
    if arguments.neural:
        from vpematch.learn.neural_fitting import fit_neural

        fitted = fit_neural(fitted, [corpus], arguments.jobs)
    fitted.model.save(output, inputs)
    terminal.note(f"saved the model as {output}")
    _show(fitted.scores, corpus, arguments)
    return 0


def score(arguments: Namespace) -> int:
    from vpematch import load
    from vpematch.learn import scoring
    from vpematch.learn.judge import Judge

    options = arguments.model, arguments.threshold, arguments.rules_only, arguments.neural
    pack = Judge.open(load(arguments.patterns, rules_only=True).program, *options)
    corpus = _labelled(arguments)
    refuse_inputs([STANDARD_OUTPUT], [*corpus.stream.inputs, *pack.program.files, *arguments.gold])
    _show(scoring.score(pack, [corpus]), corpus, arguments)
    return 0


def _labelled(arguments: Namespace) -> Labelled:
    from vpematch.learn.examples import Labelled
    from vpematch.learn.gold import Gold

    gold = Gold(*arguments.gold)
    return Labelled(open_corpus(arguments).stream, gold, subset=arguments.subset)


def _output(arguments: Namespace, program: Program) -> Path:
    from vpematch.language.load import bundled_packs
    from vpematch.learn.stages import model_path

    output = Path(arguments.output) if arguments.output else model_path(program)
    is_bundled = program.path and program.path.resolve() in map(Path.resolve, bundled_packs())
    if output is None or (is_bundled and not arguments.output):
        raise VpematchError("say where to save the model, with -o MODEL")
    return output


def _show(scores: Scores, corpus: Labelled, arguments: Namespace) -> None:
    import json

    from vpematch.api.notes import Notes, ShardNotes
    from vpematch.report import scores as tables

    notes = Notes()
    notes.add(ShardNotes(corpus.notes, set(), ()))
    for message in notes.messages():
        terminal.note(message)
    report = scores.as_data()
    if arguments.to == "text":
        terminal.write(tables.text(report, arguments.errors))
    elif arguments.to == "html":
        terminal.write(tables.page(report))
    else:
        terminal.write(json.dumps(report, indent=1 if arguments.to == "json" else None) + "\n")
