"""The web application: static files and one JSON call for each of the Session's actions."""

import inspect
import secrets
from collections.abc import Callable
from functools import partial
from typing import Any, get_origin, get_type_hints

from flask import Flask, Response, abort, current_app, jsonify, request, send_file

from vpematch.errors import PatternError, VpematchError
from vpematch.resources import STYLE
from vpematch.workbench.session import Session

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
PAGE_FILES = ("index", "style", "static")
NO_TOKEN = "Open the address that `vpematch serve` printed when it last started, with its token.\n"


def application(session: Session, token: str) -> Flask:
    app = Flask(__name__)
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
        if action not in session.ACTIONS:
            abort(404)
        method, fields = getattr(session, action), request.get_json()
        if not _suits(method, fields):
            abort(400)
        return jsonify(method(**fields))

    return app


def _index() -> Response:
    return current_app.send_static_file("index.html")


def _suits(method: Callable[..., Any], fields: Any) -> bool:
    """Whether the JSON fields are the method's arguments, by name and type."""
    try:
        inspect.signature(method).bind(**fields)
    except TypeError:
        return False
    kinds = {name: get_origin(kind) or kind for name, kind in get_type_hints(method).items()}
    return all(
        isinstance(fields[n], int | float if kinds[n] is float else kinds[n]) for n in fields
    )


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
    place = {"line": error.line, "column": error.column} if isinstance(error, PatternError) else {}
    return {"error": str(error), **place}, 422
