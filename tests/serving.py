"""A real workbench on a free loopback port, and a real browser, for tests and the benchmark."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection


class Workbench:
    def __init__(self, *arguments, cwd=None, port=0, setup="", python=sys.executable):
        """`setup` is Python to run first. A loaded machine could outlast the usual timeout."""
        start = ("-c", f"{setup}; import vpematch.__main__") if setup else ("-m", "vpematch")
        command = [python, *start, "serve", "--timeout", "600", *map(str, arguments)]
        self.process = subprocess.Popen(
            [*command, "--port", str(port)], cwd=cwd, stderr=subprocess.PIPE, text=True
        )
        told = ""
        for line in self.process.stderr:  # Notes about the corpus may come first.
            told += line
            if address := re.search(r"http://127\.0\.0\.1:(\d+)/\?token=(\w+)", line):
                break
        else:
            raise AssertionError(told)
        self.url, self.port, self.token = address[0], int(address[1]), address[2]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        """With no chance to tidy up."""
        self.process.kill()
        self.process.wait()
        self.process.stderr.close()

    def request(self, path, fields=None, **headers):
        """The status and the body. With `fields`, it is a POST. The answer's headers are kept."""
        method, body = ("GET", None) if fields is None else ("POST", json.dumps(fields))
        usual = {"Content-Type": "application/json", "Authorization": f"token {self.token}"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, usual | headers)
            response = connection.getresponse()
            self.headers = response.headers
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
        yield playwright.chromium.launch(executable_path=chromium(), args=["--disable-gpu"])
