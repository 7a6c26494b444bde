"""The web application: static files and one JSON call for each of the Session's actions."""

import inspect
from collections.abc import Callable
from typing import Any, get_origin, get_type_hints

from flask import Flask, Response, abort, jsonify, request, send_from_directory

from vpematch.errors import PatternError, VpematchError
from vpematch.report.page import STATIC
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


def application(session: Session) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = REQUEST_BYTES
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)
    app.register_error_handler(VpematchError, _failure)
    app.register_error_handler(OSError, _failure)
    app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/report.css", "style", lambda: send_from_directory(STATIC, "report.css"))

    @app.post("/api/<action>")
    def act(action: str) -> Response:
        if action not in session.ACTIONS:
            abort(404)
        method, fields = getattr(session, action), request.get_json()
        if not _suits(method, fields):
            abort(400)
        return jsonify(method(**fields))

    return app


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


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _failure(error: Exception) -> tuple[dict[str, Any], int]:
    place = {"line": error.line, "column": error.column} if isinstance(error, PatternError) else {}
    return {"error": str(error), **place}, 422
