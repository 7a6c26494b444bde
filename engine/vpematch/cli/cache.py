"""Show or clear the cache of corpora that have been read."""

from argparse import ArgumentParser, Namespace

import vpematch
from vpematch.cli import terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "examples:\n"
        "  vpematch cache          where it is and how large\n"
        "  vpematch cache clear    empty it\n\n"
        "VPEMATCH_CACHE names another folder, and VPEMATCH_CACHE_MB another limit."
    )
    parser.add_argument("action", nargs="?", choices=["show", "clear"], default="show")
    parser.add_argument(
        "--clear", dest="clear", action="store_true", help="the same as `vpematch cache clear`"
    )


def main(arguments: Namespace) -> int:
    state = vpematch.cache(clear=arguments.clear or arguments.action == "clear")
    terminal.write(f"folder  {state.folder}\nshards  {state.shards:,}\n")
    terminal.write(f"size    {state.size / 1e6:,.1f} MB of at most {state.limit // 10**6:,} MB\n")
    return 0
