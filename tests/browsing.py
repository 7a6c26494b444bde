"""What the workbench's browser tests share: one server on a small corpus, and ways to drive a page.

Starting a server, a browser or a page is dear, so tests share them, and the files are put back.
"""

import csv
import shutil
import time

import pytest
from serving import Workbench
from small_pack import RULES, SOURCE, write_gold

import vpematch

RUNAWAY = "/^(a|aa)+\\1$/"
FILES = {
    "a/01.mrg": "(S (NX (NX (D The) (N cat)) (PX on (NX (D the) (N mat)))) (V purred))\n",
    "b/01.mrg": "(S (NX (N Dogs)) (V bark))\n(S (V go) (V look) (R up))\n",
    "<b>.mrg": f"(S (ODD <script>window.ran=1</script>) (ODD =SUM-LRB-A1-RRB-) (N {'a' * 60}!))\n",
    "arcs.conllu": """\
# newdoc id = diary
# meta::genre = <i>blog</i>
# sent_id = diary-1
1	Kim	Kim	PROPN	NNP	_	2	nsubj	_	_
2	sold	sell	VERB	VBD	Tense=Past	0	root	_	_
3	old	old	ADJ	JJ	_	4	amod	_	_
4	maps	map	NOUN	NNS	_	2	obj	_	_

# newdoc id = wire
# meta::genre = news
# sent_id = wire-1
1	Prices	price	NOUN	NNS	_	2	nsubj	_	_
2	fell	fall	VERB	VBD	Tense=Past	0	root	_	_

""",
}
PATIENCE = 120
"""Seconds. Only a failure waits that long."""
LIKE_WINDOWS = "import mimetypes; mimetypes.init(); mimetypes.add_type('text/plain', '.js')"
POLL = "import('/static/project.js').then((own) => own.poll())"
GO = """(address) => {
  history.pushState(null, "", `#${address}`);
  dispatchEvent(new Event("popstate"));
}"""
# Counting a return makes the page renew all that it made from the last test's files.
START_OVER = f"""async (address) => {{
  await {POLL};
  (await import("/static/project.js")).project.returns++;
  (await import("/static/rules.js")).revert();
  document.getElementById("said").replaceChildren();
  document.querySelector("main").focus();
  ({GO})(address);
}}"""


def expect(subject):
    from playwright.sync_api import expect

    expect.set_options(timeout=1000 * PATIENCE)
    return expect(subject)


class Lab:
    """A served folder, and a `page` that shows it."""

    def __init__(self, folder):
        self.folder, self.gold = folder, folder / "labels.csv"
        self.pack, self.model = folder / "mine/pack.vpm", folder / "mine/pack.model"
        for name, text in FILES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        self.rows = write_gold(folder).read_text().replace("\t", ",").splitlines(keepends=True)
        self.serve()

    def serve(self, port=0):
        arguments = "--sample", *FILES, "--patterns", "mine", "--gold", "labels.csv"
        self.bench = Workbench(*arguments, cwd=self.folder, port=port, setup=LIKE_WINDOWS)

    def reset(self):
        self.bench.call("cancel"), self.bench.call("discard")
        shutil.rmtree(self.pack.parent, ignore_errors=True)
        self.pack.parent.mkdir()
        self.pack.write_text(RULES)
        self.pack.with_name("source.vpm").write_text(SOURCE)
        self.label_first(24)

    def label_first(self, count):
        self.gold.unlink(missing_ok=True)
        if count:
            self.gold.write_text("".join(self.rows[: count + 2]))

    def labels(self):
        return vpematch.Gold(self.gold).rows()

    def fit_outside(self, threshold):
        fitted = vpematch.Corpus.sample().fit(self.pack, self.gold, folds=2)
        fitted.model.with_threshold(threshold).save(self.model)

    def open(self, address="", afresh=False):
        """Loading the page is most of a test's cost, so one that is there goes to the address."""
        if afresh:
            self.page.goto("about:blank")
        if self.page.url == "about:blank":
            self.page.goto(f"{self.bench.url}#{address}")
        else:
            self.page.evaluate(START_OVER, address)
        self.settle()
        return self.page

    def settle(self):
        """Until the page has started, and has every answer that it has asked for."""
        self.page.locator("body:has(#rules-state .state):not(:has([aria-busy=true]))").wait_for()

    def reload(self):
        self.page.reload()
        self.settle()

    def hold(self, action, cause=lambda: None):
        """Keep back the page's calls of an action, and give the first."""
        held, deadline = [], time.monotonic() + PATIENCE
        self.page.route(f"**/api/{action}", lambda route: held.append(route))
        cause()
        while not held:
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(50)
        return held[0]

    def open_blank(self):
        """In a new tab, since one that has seen the pack keeps its rules when the file goes."""
        self.page = self.context.new_page()
        return self.open()

    def notice(self):
        """As when the user comes back from another window. It would notice anyway, but later."""
        self.page.evaluate(POLL)

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def state_is(self, thing, state):
        expect(self.page.locator(f"#{thing}-state .state")).to_have_text(state)

    def visit(self, tab):
        self.page.click(f"#tabs [data-tab={tab}]")
        self.settle()

    def search(self, pattern, total):
        def is_sought(sent):
            return sent.url.endswith("/page") and sent.post_data_json["ask"]["text"] == pattern

        with self.page.expect_request(is_sought):
            self.page.fill("#text", pattern)
        self.settle()
        expect(self.page.locator("#search:not(.stale) #total")).to_have_text(total)

    def fit(self):
        self.visit("fit")
        with self.page.expect_response("**/api/fit"):
            self.page.click("#run-fit")
        expect(self.page.locator("#job")).to_be_hidden()
        self.settle()
        expect(self.page.locator("#fitted:not(.stale) .scope")).to_be_visible()

    def press(self, key):
        """What the page then says."""
        self.page.evaluate("document.getElementById('said').replaceChildren()")
        self.page.keyboard.press(key)
        said = self.page.inner_text("#said:not(:empty)")
        self.settle()
        return said

    def save(self):
        return self.press("Control+s")

    def on_show(self):
        """Where the candidate to be labelled is, once keys count."""
        return self.page.inner_text("#label[aria-busy=false] .where")

    def answer(self, key):
        """Label the candidate on show, and give where it was."""
        shown = self.on_show()
        assert self.press(key).startswith(("Saved", "Took back"))
        return shown

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=button).click()
        expect(self.page.locator("#job")).to_be_hidden()
        return started.value.path().read_text(encoding="utf-8-sig")

    def exported_rows(self):
        return list(csv.DictReader(self.download("CSV").splitlines()))


@pytest.fixture(scope="module")
def browsed(browser, served):
    served.context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    served.context.set_default_timeout(1000 * PATIENCE)
    served.page, served.faults = served.context.new_page(), []
    note = served.faults.append
    served.context.on("weberror", lambda fault: note(fault.error))
    served.context.on("request", lambda sent: "//127.0.0.1:" in sent.url or note(sent))
    served.context.on("response", lambda got: got.status in (400, 404, 500) and note(got))
    return served


@pytest.fixture
def lab(browsed):
    browsed.reset()
    browsed.faults.clear()
    yield browsed
    browsed.page, *others = browsed.context.pages
    for page in others:
        page.close()
    browsed.page.unroute_all(behavior="ignoreErrors")
    if browsed.page.url != "about:blank":  # At rest, it reads no file while they are put back.
        browsed.page.evaluate(GO, "text=")
        browsed.settle()
    assert not browsed.faults
