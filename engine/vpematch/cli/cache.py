"""Show or clear the cache of corpora that have been read."""

from argparse import ArgumentParser, Namespace

from vpematch.cli import terminal
from vpematch.errors import VpematchError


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
    from vpematch.stream.cache import PARSED, SHARD, Cache

    cache = Cache()
    if arguments.clear or arguments.action == "clear":
        for path, _ in cache.entries():
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise VpematchError(f"{path}: {error.strerror}") from None
    entries = cache.entries()
    megabytes = sum(status.st_size for _, status in entries) / 1e6
    terminal.write(f"folder  {cache.folder}\n")
    terminal.write(f"shards  {sum(path.suffix in (SHARD, PARSED) for path, _ in entries):,}\n")
    terminal.write(f"size    {megabytes:,.1f} MB of at most {cache.limit // 10**6:,} MB\n")
    return 0
