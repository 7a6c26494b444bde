"""The web application: static files and one JSON call for each of the Session's actions."""

import mimetypes
import secrets
from functools import partial
from typing import Any

from flask import Flask, Response, abort, current_app, jsonify, request, send_file

from vpematch.errors import Diagnostic, PatternError, VpematchError
from vpematch.resources import STYLE
from vpematch.workbench.arguments import arguments_for
from vpematch.workbench.session import ACTIONS, TICKET, Session

LOOPBACK = "127.0.0.1"
OWN_NAMES = (LOOPBACK, "localhost")
REQUEST_BYTES = 4_000_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".html": "text/html",
}
PAGE_FILES = ("index", "style", "static")
NO_TOKEN = "Open the address that `vpematch serve` printed when it last started, with its token.\n"


def application(session: Session, token: str) -> Flask:
    for suffix, kind in TYPES.items():  # On Windows they would come from the registry.
        mimetypes.add_type(kind, suffix)
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.config["MAX_CONTENT_LENGTH"] = REQUEST_BYTES
    app.before_request(_refuse_strangers)
    app.before_request(partial(_admit, token, secrets.token_hex()))
    app.after_request(_add_headers)
    app.register_error_handler(VpematchError, _failure)
    app.register_error_handler(OSError, _failure)
    app.add_url_rule("/", "index", _index)
    app.add_url_rule("/report.css", "style", lambda: send_file(STYLE))

    @app.post("/api/<action>")
    def act(action: str) -> Response:
        if action not in ACTIONS:
            abort(404)
        method = getattr(session, action)
        try:
            arguments = arguments_for(method, request.get_json())
        except TypeError:
            abort(400)
        TICKET.set(request.headers.get("X-Ticket", ""))
        return jsonify(method(**arguments))

    return app


def _index() -> Response:
    return current_app.send_static_file("index.html")


def _refuse_strangers() -> None:
    """Another site can send a browser here, even under a name of its own that points at us."""
    host = request.headers.get("Host", "")
    if host.partition(":")[0].lower() not in OWN_NAMES:
        abort(403)
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403)


def _admit(token: str, page_key: str) -> Response | None:
    """Every user of this machine can reach the port, so a request must show the token.

    A browser fetches the page's own files with nothing but cookies, and it sends those to every
    port of a host, another user's too. So the cookie holds a second secret, which opens only those
    files, and the page keeps the token in storage that belongs to this port alone.
    """
    cookie = f"vpematch-{request.host.partition(':')[2]}"
    shown = request.args.get("token") or request.headers.get("Authorization", "")
    if _same(shown.rpartition(" ")[2], token):  # After `token` or `Bearer`.
        if request.endpoint != "index":
            return None
        page = _index()
        page.set_cookie(cookie, page_key, httponly=True, samesite="Lax")
        return page
    # The page would store an earlier run's token in place of the right one, for all its tabs.
    is_page = request.endpoint in PAGE_FILES and "token" not in request.args
    if is_page and _same(request.cookies.get(cookie, ""), page_key):
        return None
    return Response(NO_TOKEN, 403, mimetype="text/plain")


def _same(shown: str, secret: str) -> bool:
    return secrets.compare_digest(shown.encode(errors="replace"), secret.encode())


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _failure(error: Exception) -> tuple[dict[str, Any], int]:
    found = error.diagnostics if isinstance(error, PatternError) else []
    return {"error": str(error), "diagnostics": list(map(_placed, found))}, 422


def _placed(diagnostic: Diagnostic) -> dict[str, Any]:
    """`brief` lacks the place, the line and the caret, which the page has its own ways to show."""
    file, line, column, message, _ = diagnostic
    first, *others = message.split("\n")
    problem = first.partition(f":{line}:{column}: ")[2]
    brief = "\n".join([problem, *others[2:]]) if problem else message
    return {"file": file, "line": line, "column": column, "brief": brief}
