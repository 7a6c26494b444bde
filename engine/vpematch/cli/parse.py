"""Parse raw text or tokens once, and save the trees for later searches."""

from argparse import ArgumentParser, Namespace

from vpematch.cli.options import add_corpus_options, open_corpus, saved_path

EXAMPLES = """examples:
  vpematch parse novels/ -o parsed/                  then search parsed/
  vpematch parse story.txt -o parsed/ --parser charniak
  vpematch parse lines.txt --from tokens --to iob -o chunked/

After an interruption, run the same command again: what was parsed is in the cache.
A file that you have corrected is never overwritten."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    add = parser.add_argument
    add("-o", "--output", required=True, type=saved_path, metavar="DIR", help="the folder to fill")
    add("--to", choices=("conllu", "iob"), default="conllu", help="the format to write (conllu)")
    add_corpus_options(parser)


def main(arguments: Namespace) -> int:
    open_corpus(arguments).parse(arguments.output, to=arguments.to)
    return 0
