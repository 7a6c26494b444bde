"""Write a pack from labels or from a treebank query: its candidates, rules, verdict and model."""

from argparse import ArgumentParser, Namespace

import vpematch
from vpematch import VpematchError
from vpematch.cli import terminal
from vpematch.cli.options import add_corpus_options, open_corpus, saved_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = """examples:
  vpematch induce texts/ --gold labels.tsv -o sluicing
  vpematch induce treebank/ -e '/^VB/ $+ (NP <: -NONE-)' -o gaps
  vpematch induce texts/ --gold labels.tsv --patterns sluicing -o better"""
    add_corpus_options(parser)
    labels = parser.add_mutually_exclusive_group(required=True).add_argument
    labels("--gold", action="append", metavar="FILE", help="labels; repeatable")
    about = "label the first words of this pattern's matches, and learn from the reparsed text"
    labels("-e", "--expression", metavar="PATTERN", help=about)
    add = parser.add_argument
    about = "where to save the pack: a folder that is new or empty"
    add("-o", "--output", type=saved_path, required=True, metavar="FOLDER", help=about)
    add("--patterns", metavar="PACK", help="keep this pack's rules, and add what mends its errors")
    add("--categories", default="", metavar="A,B", help="of .cupt or .conllulex gold (the pack's)")
    add("--subset", action="store_true", help="ignore gold rows for files that the corpus lacks")
    add("--neural", action="store_true", help="fit a second pass too, with a pretrained encoder")


def main(arguments: Namespace) -> int:
    if arguments.gold:
        gold = vpematch.Gold(*arguments.gold, categories=arguments.categories)
        corpus = open_corpus(arguments, keep=True).labelled(gold, subset=arguments.subset)
    elif arguments.subset or arguments.categories:
        raise VpematchError("--subset and --categories apply to --gold")
    else:
        arguments.reparse = False  # The pattern is for the annotation, and the rest is implied.
        corpus = open_corpus(arguments, keep=True).labelled_by(arguments.expression)
    with terminal.writer(corpus.files):
        induced = vpematch.induce(
            corpus,
            pack=arguments.patterns,
            output=arguments.output,
            neural=arguments.neural,
            jobs=arguments.jobs,
            progress=terminal.Progress.on_terminal(),
        )
        terminal.note(f"saved the pack in {arguments.output}")
        terminal.write(induced.render())
    return 0
