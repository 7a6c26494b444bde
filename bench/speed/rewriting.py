"""Rewriting, against Tsurgeon."""

import re

from bench.speed import tools
from bench.speed.report import Row

TSURGEON = "edu.stanford.nlp.trees.tregex.tsurgeon.Tsurgeon"
SCRIPTS = {
    "typical": (
        "a typical script: no empty elements, two corrections",
        "/^-NONE-$/=empty\n\nprune empty\n\n"
        "@VP < (PRT=particle < RP)\n\nexcise particle particle\n\n"
        "NP-TMP=time\n\nrelabel time ADVP\n",
    ),
    "tags": (
        "a script that relabels every tag",
        "/^[^x]/=tag <: (__ !< __)\n\nrelabel tag /^(.*)$/x$1/\n",
    ),
}


def _tokens(file):
    """Tsurgeon drops backslashes, and writes `null` for a tree that it has removed."""
    text = re.sub(r"(?m)^null$|\\(?=[/*])", "", file.read_text("utf-8"))
    return text.replace("(", " ( ").replace(")", " ) ").split()


def rewrite(bench):
    """Two scripts over 1.37M words, against Tsurgeon. Parts: typical, tags."""
    corpus = tools.joined(bench.corpus(1, True), bench.work / "to-rewrite.mrg")
    script, outputs = bench.work / "script.ts", [bench.work / name for name in ("ours", "theirs")]
    into = [["sh", "-c", 'exec "$@" > "$0"', output] for output in outputs]
    for name in filter(bench.wants, SCRIPTS):
        work, text = SCRIPTS[name]
        script.write_text(text)
        with bench.attempt(name):
            arguments = ["rewrite", corpus, "--script", script, "--no-cache"]
            ours, theirs = bench.time([*into[0], bench.command, *arguments], 1), None
            if jar := bench.options.tregex:
                arguments = ["-s", "-encoding", "UTF-8", "-treeFile", corpus, script]
                theirs = bench.time([*into[1], "java", "-cp", jar, TSURGEON, *arguments], 1).seconds
                if _tokens(outputs[0]) != _tokens(outputs[1]):
                    bench.fail(f"trees disagree: {work}")
            yield Row(f"{work}, 1.37M words, no cache", ours.seconds, "Tsurgeon", theirs, "one run")
