"""How long the workbench takes from a new pattern to its first page of results, in a browser.

python -m bench.speed.workbench DATA

DATA holds the four treebanks of tools.py. Each pattern is timed once, so none is remembered.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

from bench.speed.tools import TREEBANKS, queries

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from serving import Workbench, open_browser

# From the address changing, which asks for the page at once, to the frame that shows it.
TIMED = """async (pattern) => {
  const shown = new Promise((done) => {
    new MutationObserver(done).observe(document.getElementById("total"), { childList: true });
  });
  const began = performance.now();
  location.hash = new URLSearchParams({ text: pattern });
  await shown;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return [performance.now() - began, document.getElementById("total").textContent];
}"""


def command_count(corpus, pattern):
    command = [sys.executable, "-m", "vpematch", *corpus, "-e", pattern, "--count"]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def main(data):
    corpus = [Path(data, name, "trees") for name in TREEBANKS]
    with Workbench(*corpus) as bench, open_browser() as browser:
        page = browser.new_page()
        page.goto(bench.url)
        page.wait_for_selector(".count")
        print(page.inner_text("#size"))
        timings = {pattern: page.evaluate(TIMED, pattern) for _, pattern, _ in queries()}
    for pattern, (milliseconds, total) in timings.items():
        assert int(total.split()[0].replace(",", "")) == command_count(corpus, pattern), pattern
        print(f"{milliseconds:6.0f} ms {total:>18}  {pattern}")
    times = [milliseconds for milliseconds, _ in timings.values()]
    print(
        f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, "
        f"{sum(time <= 100 for time in times)} of {len(times)} within 100 ms"
    )


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 2 else sys.exit(__doc__)
