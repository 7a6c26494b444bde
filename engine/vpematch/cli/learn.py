"""Fit a pack's reranker to gold labels, or score its rules and reranker against them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import vpematch
from vpematch import VpematchError
from vpematch.cli import terminal
from vpematch.cli.options import (
    add_corpus_options,
    add_model_options,
    open_corpus,
    positive,
    saved_path,
)
from vpematch.resources import is_bundled


def add_fit_arguments(parser: ArgumentParser) -> None:
    parser.description = "Fit a pack's reranker to gold labels, and cross-validate it."
    parser.epilog = """examples:
  vpematch fit trees/ --patterns sluicing/ --gold labels.tsv
  vpematch fit trees/ parsed/ --patterns vpe --gold vpe.tsv -o mine.model"""
    _add_shared_arguments(parser)
    add = parser.add_argument
    where = "where to save it (beside a pack of your own)"
    add("-o", "--output", type=saved_path, metavar="MODEL", help=where)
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
    parser.add_argument("--only", metavar="FIELD", help="count only matches with this field true")


def _add_shared_arguments(parser: ArgumentParser) -> None:
    add_corpus_options(parser)
    add = parser.add_argument
    add("--patterns", required=True, metavar="PACK", help="vpe, vpc, a .vpm file or a folder")
    add("--gold", required=True, action="append", metavar="FILE", help="labels; repeatable")
    add("--categories", default="", metavar="A,B", help="of .cupt or .conllulex gold (the pack's)")
    add("--subset", action="store_true", help="ignore gold rows for files that the corpus lacks")
    add("--errors", action="store_true", help="list the errors in context")
    add("--to", choices=("text", "json", "jsonl", "html"), default="text", help="output (text)")


def fit(arguments: Namespace) -> int:
    pack = vpematch.load(arguments.patterns, rules_only=True)
    corpus = open_corpus(arguments).labelled(_gold(arguments), subset=arguments.subset)
    output = arguments.output or _own_model(pack.path)
    options = {name: getattr(arguments, name) for name in ("folds", "neural", "jobs")}
    with terminal.writer([*pack.files, *corpus.files]):
        fitted = vpematch.fit(pack, corpus, output=output, **options)
        terminal.note(f"saved the model as {output}")
        terminal.write(fitted.scores.render(arguments.to, errors=arguments.errors))
    return 0


def score(arguments: Namespace) -> int:
    names = "model", "threshold", "rules_only", "neural"
    pack = vpematch.load(arguments.patterns, **{name: getattr(arguments, name) for name in names})
    corpus = open_corpus(arguments).labelled(_gold(arguments), subset=arguments.subset)
    with terminal.writer([*pack.files, *corpus.files]):
        scores = vpematch.score(pack, corpus, only=arguments.only)
        terminal.write(scores.render(arguments.to, errors=arguments.errors))
    return 0


def _gold(arguments: Namespace) -> "vpematch.Gold":
    return vpematch.Gold(*arguments.gold, categories=arguments.categories)


def _own_model(pack: Path | None) -> Path:
    if pack is None or is_bundled(pack):
        raise VpematchError("say where to save the model, with -o MODEL")
    return pack.with_suffix(".model")
