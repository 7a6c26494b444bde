"""A real workbench on a free loopback port, and a real browser, for tests and the benchmark."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection


class Workbench:
    def __init__(self, *arguments, cwd=None, port=0):
        command = [sys.executable, "-m", "vpematch", "serve", *map(str, arguments)]
        self.process = subprocess.Popen(
            [*command, "--port", str(port)], cwd=cwd, stderr=subprocess.PIPE, text=True
        )
        line = self.process.stderr.readline()
        address = re.search(r"http://127\.0\.0\.1:(\d+)/", line)
        assert address, line + self.process.stderr.read()
        self.url, self.port = address[0], int(address[1])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        """With no chance to tidy up."""
        self.process.kill()
        self.process.wait()

    def request(self, path, fields=None, **headers):
        """The status and the body. With `fields`, it is a POST."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        method, body = ("GET", None) if fields is None else ("POST", json.dumps(fields))
        connection.request(method, path, body, {"Content-Type": "application/json", **headers})
        response = connection.getresponse()
        return response.status, response.read().decode()

    def call(self, action, **fields):
        status, body = self.request(f"/api/{action}", fields)
        assert status in (200, 422), body
        return json.loads(body)


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)


@contextmanager
def open_browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())
