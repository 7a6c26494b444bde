"""The workbench: search, label, fit and compare in a browser, for you alone."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing
from functools import partial

from vpematch.cli import terminal
from vpematch.cli.options import add_corpus_options, open_corpus, positive
from vpematch.errors import VpematchError


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = """examples:
  vpematch serve --sample
  vpematch serve trees/ --patterns sluicing/ --gold labels.tsv

It writes only the pack (its rules and its model) and the labels that are named here."""
    add = parser.add_argument
    add("--patterns", metavar="PACK", help="the pack to edit and save; it need not exist yet")
    add("--gold", action="append", default=[], metavar="FILE", help="labels to add to, or to read")
    add("--port", type=port, default=8377, metavar="N", help="(8377; 0 takes any free one)")
    add("--timeout", type=positive, default=15, metavar="S", help="seconds for a search (15)")
    add_corpus_options(parser)


def port(text: str) -> int:
    if not 0 <= int(text) < 1 << 16:
        raise ArgumentTypeError(f"{text} is not a port number")
    return int(text)


def main(arguments: Namespace) -> int:
    import logging
    import secrets
    import socket

    from werkzeug.serving import make_server

    from vpematch.workbench.project import PackFile
    from vpematch.workbench.server import LOOPBACK, application
    from vpematch.workbench.session import Session

    opener, pack = partial(open_corpus, arguments, keep=True), PackFile.named(arguments.patterns)
    try:
        listener = socket.create_server((LOOPBACK, arguments.port))
    except OSError:
        raise VpematchError(f"port {arguments.port} is taken; choose another with --port") from None
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    settings = arguments.gold, arguments.timeout, arguments.jobs
    with listener, closing(Session(opener, pack, *settings)) as session:
        token = secrets.token_hex(24)
        app = application(session, token)
        server = make_server(LOOPBACK, 0, app, threaded=True, fd=listener.fileno())
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        terminal.note(f"the workbench is at {address} (Ctrl-C ends it)")
        server.serve_forever()
    return 0
