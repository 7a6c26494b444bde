"""The workbench in a real browser."""

import csv
import json
import re

import pytest
from conftest import lacking, needs
from serving import Workbench, chromium, open_browser
from small_pack import label_of, write_gold, write_pack


def expect(locator):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect(locator)


@pytest.fixture(scope="module")
def browser():
    needs("playwright", "test")
    if not chromium():
        lacking("needs Chromium on the PATH")
    with open_browser() as opened:
        yield opened


@pytest.fixture
def page(browser):
    opened = browser.new_context(viewport={"width": 1300, "height": 900}).new_page()
    faults = []
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request))
    yield opened
    opened.context.close()
    assert not faults


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    odd = tmp_path_factory.mktemp("corpus") / "<b>.mrg"
    odd.write_text("(S (ODD <script>window.ran=1</script>) (ODD =SUM-LRB-A1-RRB-) (PRP$ its))")
    with Workbench("--sample", odd) as bench:
        yield bench


def search(page, pattern, total):
    page.fill("#text", pattern)
    expect(page.locator("#total")).to_have_text(total)


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path().read_text(encoding="utf-8-sig")


def test_search_as_you_type_with_errors_in_place(page, sample):
    page.goto(sample.url)
    search(page, "VP < MD=m", "16 matches")
    expect(page.locator("#matches mark .c0").first).to_have_text("could")
    page.fill("#text", "VP < MD ) < NP")
    expect(page.locator("#painted .wrong")).to_have_text(")")
    expect(page.locator("#problem")).to_be_visible()
    page.fill("#text", "VP < /(/ < /[/")
    expect(page.locator("#painted .wrong")).to_have_text(["/(/", "/[/"])
    expect(page.locator("#problem")).to_have_text(re.compile("^bad regex.*\nhint.*\nbad regex"))
    search(page, "NPP", "0 matches")
    expect(page.locator("#notes")).to_contain_text("occurs nowhere")
    expect(page.locator("#problem")).to_be_hidden()


def test_pages_chart_link_and_export(page, sample):
    page.goto(sample.url)
    search(page, "DT", "70 matches")
    page.click("#following")
    expect(page.locator("#pages")).to_have_text("page 2 of 3")
    page.fill("#by", "word")
    page.click(".count[title=an]")
    expect(page.locator("#matches mark")).to_have_text(["an", "an"])
    link = page.url
    assert sample.token not in link
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#matches mark")).to_have_text(["an", "an"])
    rows = csv.DictReader(download(page, "CSV").splitlines())
    assert [(row["sentence"], row["text"]) for row in rows] == [("2", "an"), ("16", "an")]
    assert download(page, "HTML").count("<svg") == 2


def test_every_example_finds_something(page, sample):
    page.goto(sample.url)
    expect(page.locator(".count").first).to_be_visible()
    for example in page.locator(".example").all():
        with page.expect_response("**/api/chart") as chart:
            example.click()
        assert chart.value.json()["bars"]


def test_clicking_nodes_drafts_a_pattern(page, sample):
    page.goto(sample.url)
    search(page, "VP < (VBZ < bakes)", "1 match")
    page.click("#matches summary")
    expect(page.locator(".context")).to_contain_text("She looked up the recipe")
    for label in ("VBZ", "NP", "PRP$", "bread"):
        page.locator(f'.node[data-label="{label}"]').first.click()
    expect(page.locator(".draft code")).to_have_text('@VP < (VBZ $+ (@NP < "PRP$" << bread))')
    page.click(".draft button")
    expect(page.locator("#text")).to_have_value(re.compile("bread"))
    expect(page.locator(".tree")).to_have_count(0)
    expect(page.locator("#matches mark")).to_have_text("bakes her own bread")


def test_corpus_text_stays_text(page, sample):
    page.goto(sample.url)
    search(page, "ODD", "2 matches")
    page.fill("#by", "text")
    page.locator("#matches summary").first.click()
    for place in ("#matches mark", ".tree", ".count"):
        expect(page.locator(place).first).to_contain_text("<script>window.ran=1</script>")
    assert page.locator("main script, main b").count() == 0
    assert '"\'=SUM(A1)"' in download(page, "CSV")


def answer(page, gold):
    """Label the candidate on show, and return its heading once the page has confirmed it."""
    heading = page.locator("#question small")
    shown, rows = heading.inner_text(), gold.read_text().count("\n")
    label = label_of(shown, int(shown.split()[-1]))
    page.keyboard.press(label[0])
    expect(heading).not_to_have_text(shown)
    assert gold.read_text().count("\n") == rows + 1 and gold.read_text().endswith(f"\t{label}\n")
    return shown


def test_label_kill_restart_fit_explain_and_save(page, tmp_path, run):
    pack, gold = write_pack(tmp_path), write_gold(tmp_path, 24)
    arguments = "--sample", "--patterns", pack, "--gold", gold
    with Workbench(*arguments) as bench:
        page.goto(bench.url)
        page.click("#tabs >> text=Label")
        expect(page.locator("#left")).to_have_text("11 candidates left")
        shown = [answer(page, gold) for _ in range(4)]
        tally = page.inner_text("#tally")
        bench.kill()
        page.keyboard.press("y")
        expect(page.locator("#confirmed")).to_contain_text("Not saved")
    with Workbench(*arguments, port=bench.port) as restarted:
        page.keyboard.press("y")
        expect(page.locator("#confirmed")).to_contain_text("was restarted")
        with page.context.new_page() as other_tab:
            other_tab.goto(restarted.url)
        page.reload()
        expect(page.locator("#left")).to_have_text("7 candidates left")
        expect(page.locator("#tally")).to_have_text(tally)
        page.keyboard.press("z")
        expect(page.locator("#question small")).to_have_text(shown[-1])
        page.keyboard.press("u")
        expect(page.locator("#tally")).to_contain_text("1 unsure")
        threshold = fit_and_drag(page)
        explain(page, threshold)
        page.click("#save")
        expect(page.locator("#saved")).to_have_text("Saved sluices.vpm and sluices.model")
    why = run("--sample", "--patterns", pack, "--why", "mystery:1", "--to", "jsonl").stdout
    assert f"{json.loads(why)['threshold']:.2f}" == threshold


def fit_and_drag(page):
    page.click("#tabs >> text=Fit")
    page.click("#run-fit")
    expect(page.locator(".scope")).to_contain_text(re.compile("27 labelled.*not of all 35"))
    expect(page.locator("tr", has_text="no_clause")).to_be_visible()
    before, box = page.inner_text(".readout"), page.locator(".curve").bounding_box()
    page.locator("circle.handle").hover()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 5, box["y"] + box["height"] / 2)
    with page.expect_response("**/api/threshold"):
        page.mouse.up()
    assert page.inner_text(".readout") != before
    return page.inner_text(".readout").split()[1]


def explain(page, threshold):
    page.click("#tabs >> text=Search")
    page.select_option("#show", "all candidates")
    expect(page.locator("#total")).to_have_text("35 candidates")
    page.click("#matches summary >> text=Someone left")
    why = page.locator("#matches .why")
    expect(why).to_contain_text(re.compile(rf"Accepted.*threshold {threshold}.*no_clause = true"))
    expect(page.locator("#matches .arrow")).to_have_text("antecedent")


def test_no_view_is_wider_than_a_phone(page, sample):
    page.set_viewport_size({"width": 380, "height": 800})
    page.goto(sample.url)
    search(page, "did , actually", "1 match")
    page.click("#matches summary")
    expect(page.locator(".node.match")).to_be_visible()
    page.locator(".drawing").scroll_into_view_if_needed()
    expect(page.locator(".node.match")).to_be_in_viewport()
    for tab in ("Search", "Label", "Fit"):
        page.click(f"#tabs >> text={tab}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_yes_records_the_rival_on_show(page, tmp_path):
    (tmp_path / "a.mrg").write_text("(S (VB go) (VB look) (RP up))")
    (tmp_path / "a.vpm").write_text(
        "candidates pair\nrule pair\n match RP $-- VB=verb\n"
        "verdict verb.token\ngold verb_token = verb.token\n"
    )
    with Workbench("a.mrg", "--patterns", "a.vpm", "--gold", "new.tsv", cwd=tmp_path) as bench:
        page.goto(f"{bench.url}#tab=label")
        expect(page.locator("#question .c0")).to_have_text("look")
        page.keyboard.press("r")
        expect(page.locator("#question .c0")).to_have_text("go")
        expect(page.locator("#evidence .arrow")).to_have_text("verb")
        page.keyboard.press("y")
        expect(page.locator("#question")).to_contain_text("Every candidate has a label")
    assert (tmp_path / "new.tsv").read_text() == (
        "# partial\nfile\tsentence\ttoken\tword\tlabel\tverb_token\na\t1\t3\tup\tyes\t1\n"
    )
