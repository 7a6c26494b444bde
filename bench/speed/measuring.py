"""What the groups of rows share: the corpora, the peers' commands, and the checks that failed."""

import os
import subprocess
import sys
import traceback
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from bench.speed import tools
from bench.speed.report import Row


class Bench:
    def __init__(self, options, work):
        self.options, self.data, self.work = options, options.data, work
        self.command = Path(options.python).with_name("vpematch")
        self.failures, self.plotted = [], None
        self.parts = set()
        """Those that were asked for of the group in hand; none means all."""
        self.corpus, self.java = cache(self._corpus), cache(self._java)
        self.tregex = cache(self.tregex_again)

    def wants(self, part):
        return not self.parts or part in self.parts

    def fail(self, message):
        print(message, file=sys.stderr)
        self.failures.append(message)

    @contextmanager
    def attempt(self, name):
        """What fails in here costs no other row."""
        try:
            yield
        except Exception:
            self.fail(f"{name}: {traceback.format_exc()}")

    def python_with(self, module):
        """Ours if it will do, so that a peer is no more slowed by other packages than we are."""
        probe = f"import importlib.util as util, sys; sys.exit(not util.find_spec({module!r}))"
        pythons = self.options.python, sys.executable
        return next((own for own in pythons if not subprocess.call([own, "-c", probe])), None)

    def _corpus(self, copies, for_peers=False):
        folder = self.work / f"{'peers' if for_peers else 'ours'}-{copies}"
        tools.copy_treebanks(self.data, folder, copies, for_peers)
        os.sync()
        return folder

    def time(self, command, repeat=None, **more):
        return tools.timed(command, repeat or self.options.repeat, self.options.clock, **more)

    def ours(self, *arguments, repeat=None):
        return self.time([self.command, *arguments], repeat)

    def tregex_again(self, pattern, corpus, repeat=None, counting=True):
        if not self.options.tregex:
            return None
        main = "edu.stanford.nlp.trees.tregex.TregexPattern"
        flags = ["-o", "-C" if counting else "-s", "-encoding", "UTF-8"]
        return self.time(
            ["java", "-cp", self.options.tregex, main, *flags, pattern, corpus], repeat
        )

    def _java(self, name):
        """The command for one of the Java programs beside this file."""
        jar, source = self.options.tregex, Path(__file__).with_name(f"{name}.java")
        self.time(["javac", "-cp", jar, "-d", self.work, source], 1)
        return "java", "-cp", f"{jar}{os.pathsep}{self.work}", name

    def agree(self, what, ours, theirs):
        if int(ours) != int(theirs):
            self.fail(f"counts disagree: {what}: {int(ours)} here, {int(theirs)} there")

    def against_tregex(self, work, ours, theirs, note=""):
        return Row(work, ours.seconds, "Tregex", theirs and theirs.seconds, note)
