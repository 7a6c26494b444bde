"""What the workbench can do, in a real browser."""

import re
import shutil

from browsing import browsed, expect, lab  # noqa: F401
from small_pack import RULES, SOURCE, label_of

import vpematch

# ruff: noqa: F811

ASKING = SOURCE + "gold antecedent = span(clause, clause)\n"
MOOD = 'candidates it\nrule it\n match __\ngold mood = "direct"\n'


def test_search_as_you_type_with_every_error_in_place(lab):
    page = lab.open("text=")
    lab.search("VP < MD=m", "16 matches")
    expect(page.locator("#matches mark .c0").first).to_have_text("could")
    page.fill("#text", "VP < MD ) < NP")
    expect(page.locator("#painted .wrong")).to_have_text(")")
    expect(page.locator("#outdated")).to_be_visible()
    page.fill("#text", "VP < /(/ < /[/")
    expect(page.locator("#painted .wrong")).to_have_text(["/(/", "/[/"])
    expect(page.locator("#problem button")).to_have_text([re.compile("^bad regex.*\nhint")] * 2)
    lab.search("NPP", "0 matches")
    lab.sees("#notes", "occurs nowhere")
    expect(page.locator("#problem")).to_be_hidden()
    lab.visit("label")
    page.fill("#text", "rule a\n  match (MD\nrule b\n  match MD=v\n  emit v.lema\n")
    page.click("#problem >> text=Line 5")
    page.keyboard.type("x")
    assert page.input_value("#text").endswith("v.xlema\n")


def test_the_editor_completes_labels_relations_rules_and_attributes(lab):
    page = lab.open("pack=mine")
    page.click("#text")
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("rule new\n")
    for typed in (" mat", " @WHAD", " -[ns", "]-> %no_", "\n emit this.meta.ge"):
        page.keyboard.insert_text(typed[:-1])
        page.keyboard.type(typed[-1])
        page.keyboard.press("Tab")
    lines = " match @WHADVP -[nsubj]-> %no_clause\n emit this.meta.genre"
    expect(page.locator("#text")).to_have_value(f"{RULES}rule new\n{lines}")


def test_pages_chart_link_and_export(lab):
    page = lab.open("text=DT")
    lab.sees("#total", "70 matches")
    page.click("#pages >> text=Next")
    lab.sees("#pages", "page 2 of 3")
    page.fill("#by", "word")
    page.click(".count[title=an]")
    expect(page.locator("#matches mark")).to_have_text(["an", "an"])
    page.click("#link")
    lab.sees("#said", "copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert lab.bench.token not in link + page.url
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#matches mark")).to_have_text(["an", "an"])
    rows = lab.exported_rows()
    assert [(row["sentence"], row["text"]) for row in rows] == [("2", "an"), ("16", "an")]
    assert lab.download("HTML").count("<svg") == 2


def test_every_example_finds_something(lab):
    page = lab.open("text=")
    for example in page.locator(".example").all():
        with page.expect_response("**/api/chart") as chart:
            example.click()
        assert chart.value.json()["bars"]


def test_a_random_sample_is_the_commands_and_rates_are_charted(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    page = lab.open("text=DT")
    page.click("#sample")
    lab.sees("#total", "50 at random of 70 matches")
    page.click("#redraw")
    expect(page.locator("#search")).to_have_attribute("aria-busy", "false")
    drawn = vpematch.Corpus.sample().search("DT").random(50, seed=1)
    assert [int(row["node"]) for row in lab.exported_rows()] == [match.node for match in drawn]
    lab.search("NNS", re.compile(r"^\d+ matches"))
    page.click("#per-chips >> text=meta.genre")
    bars = page.locator("#rates .count")
    expect(bars).to_have_text(["news5000.0", "<i>blog</i>2500.0", re.compile(r"^\(empty\)")])


def test_clicking_nodes_drafts_a_pattern(lab):
    page = lab.open("text=VP+<+(VBZ+<+bakes)")
    page.click("#matches summary")
    lab.sees("#matches .context", "She looked up the recipe")
    for label in ("VBZ", "NP", "PRP$", "bread"):
        page.locator(f'#matches .node[data-label="{label}"]').first.click()
    expect(page.locator("#matches .draft code")).to_have_text(
        '@VP < (VBZ $+ (@NP < "PRP$" << bread))'
    )
    page.click("#matches .draft button")
    expect(page.locator("#matches .tree")).to_have_count(0)
    expect(page.locator("#matches mark")).to_have_text("bakes her own bread")


def test_clicking_arcs_drafts_a_pattern_and_a_match_has_its_ids_and_metadata(lab):
    page = lab.open("text=sold")
    page.click("#matches summary")
    facts = ["genre <i>blog</i>", "document diary", "sentence_id diary-1"]
    expect(page.locator("#matches .citation .chip")).to_have_text(facts)
    page.click("#matches .figure button >> text=Arcs")
    page.click('#matches .arc[data-label="nsubj"] text')
    page.click('#matches .node[data-label="old"]')
    expect(page.locator("#matches .draft code")).to_have_text(
        "VBD -[nsubj]-> NNP -[obj]-> (NNS -[amod]-> old)"
    )
    page.click("#matches .draft button")
    expect(page.locator("#matches .c0, #matches .tree")).to_have_count(0)
    expect(page.locator("#matches mark")).to_have_text("sold")


def test_resolved_text_is_shown_and_exported(lab):
    page = lab.open("pack=vpe")
    page.locator("#matches summary", has_text="bakes her own bread").first.click()
    resolved = page.inner_text("#matches .resolved").removeprefix("Resolved: ")
    assert resolved.count("own bread") == 2 and resolved in lab.download("Resolved text")


def test_corpus_text_stays_text(lab):
    page = lab.open("text=ODD&by=text&per=file")
    page.locator("#matches summary").first.click()
    for place in ("#matches mark", "#matches .tree", "#chart"):
        expect(page.locator(place).first).to_contain_text("<script>window.ran=1</script>")
    lab.sees("#rates", "<b>.mrg")
    assert page.locator("body script, body b").count() == 0
    assert '"\'=SUM(A1)"' in lab.download("CSV")


def test_label_fit_explain_and_save(lab):
    page = lab.open("tab=label")
    for left in range(11, 7, -1):
        lab.sees("#left", f"{left} candidates left")
        file, _, sentence = lab.on_show().split()
        lab.answer(label_of(file, int(sentence))[0])
    lab.answer("u")
    lab.sees("#labels-state", "1 unsure")
    lab.fit()
    lab.sees(".scope", re.compile("28 labelled.*not of all 35"))
    threshold = page.inner_text(".readout").split()[1]
    lab.visit("search")
    page.select_option("#show", "all candidates")
    lab.sees("#total", "35 candidates")
    page.click("#matches summary >> text=Someone left")
    lab.sees("#matches .why", re.compile(rf"Accepted.*threshold {threshold}.*no_clause = true"))
    lab.sees("#matches .arrow", "antecedent")
    assert lab.save() == "Saved pack.vpm and pack.model."
    assert f"{vpematch.load(lab.pack).threshold:.2f}" == threshold


def test_any_search_shows_its_matches_labels_and_takes_new_ones_by_keyboard(lab):
    page = lab.open("text=whom|inspector")
    rows = page.locator("#matches li")
    expect(rows.locator(".marks:visible")).to_have_count(2)
    expect(rows.locator("[aria-pressed=true]")).to_have_text(["no"])
    rows.locator("summary", has_text="niece").focus()
    for key in ("u", "ArrowDown", "y"):
        page.keyboard.press(key)
    expect(rows.locator("[aria-pressed=true]")).to_have_text(["unsure", "yes"])
    new = {(row["sentence"], row["label"]) for row in lab.labels()}
    assert {(17, "unsure"), (26, "yes")} <= new and len(lab.labels()) == 25


def test_the_label_that_the_model_most_doubts_comes_first(lab):
    lab.label_first(35)
    lab.gold.write_text(lab.gold.read_text().replace("mystery,22,9,yes", "mystery,22,9,no"))
    page = lab.open()
    lab.fit()
    page.click("#doubts")
    lab.sees("#review-notes", "had not seen that label")
    expect(page.locator("#labels .where").first).to_have_text("mystery.mrg:22")


def test_later_stages_are_labelled_by_mouse_and_by_keyboard(lab):
    lab.pack.with_name("source.vpm").write_text(ASKING)
    lab.pack.with_name("mood.vpm").write_text(MOOD)
    lab.pack.write_text(RULES + 'then "mood.vpm"\n')
    page = lab.open("tab=review&only=unanswered&words=someone")
    page.locator("#labels summary").first.click()
    page.click("#labels summary >> text=If it is a yes")
    for choice in (".words >> text=left", ".words >> text=Someone", "text=not direct"):
        page.locator("#labels").locator(choice).click()
    lab.sees("#labels .outcome", "“Someone left”")
    page.click("text=Save as a yes")
    lab.sees("#said", "Saved")
    lab.visit("label")
    lab.on_show()
    for key in ("a", "Home", "Space", "ArrowRight", "ArrowRight", "Space"):
        page.keyboard.press(key)
    sentence = int(lab.answer("y").split()[-1])
    columns = "sentence", "antecedent_sentence", "antecedent_token", "antecedent_end", "mood"
    rows = [[row.get(name) for name in columns] for row in lab.labels() if len(row) > 4]
    assert rows == [[1, "1", "1", "2", "not direct"], [sentence, str(sentence - 3), "1", "3", None]]
    page.go_back()
    lab.sees("#listed", "0 labels")
    lab.fit()
    lab.sees("#comparison", "later stage")


def test_a_newcomer_gets_from_no_pack_to_a_fitted_one_without_writing_a_pattern(lab):
    shutil.rmtree(lab.pack.parent)
    lab.label_first(0)
    page = lab.open_blank()
    lab.search("whom", "2 matches")
    page.locator("#matches summary").first.click()
    page.click('#matches .node[data-label="WP"]')
    page.click("text=Search for this")
    expect(page.locator("#matches .tree")).to_have_count(0)
    page.click("#adopt")
    rows = page.locator("#matches li", has=page.locator(".marks:visible"))
    expect(rows).to_have_count(15)
    for row in rows.all():
        file, sentence = row.locator(".where").inner_text().split(":")
        row.locator(f".marks .{label_of(file, int(sentence))}").click()
    lab.sees("#labels-state", "4 yes, 11 no")
    lab.visit("suggest")
    page.click("#run-induce")
    lab.sees("#suggest-status .problem", "1 more")
    page.click("#run-suggest")
    best = page.locator(".proposal").first
    expect(best).to_contain_text(re.compile(r"fires on \d+ yes and \d+ no, and removes \d+%"))
    expect(best.locator("mark").first).to_be_visible()
    best.get_by_role("button", name="Add").click()
    page.click("text=Fit the rules")
    lab.state_is("model", "unsaved")
    assert lab.save() == "Saved pack.vpm and pack.model."
    pack = vpematch.load(lab.pack)
    assert pack.model and len(pack.rules) == 1 and not vpematch.check(lab.pack)[0].failures


def test_the_best_rules_are_added_at_once(lab):
    lab.pack.write_text(bare := "candidates wh\nrule wh\n  match /^W(P|DT|RB)/\n")
    page = lab.open("tab=suggest")
    page.click("#run-induce")
    expect(page.locator(".proposal button").first).to_have_text("Added")
    text = page.input_value("#text")
    assert text.startswith(bare) and "\nverdict " in text and vpematch.load(text).rules
    assert lab.pack.read_text() == bare
    lab.sees("#suggest-status", "Fit the rules")
    lab.pack.with_name("source.vpm").write_text(ASKING), lab.notice()
    lab.sees("#suggest-status", "stale")


def test_no_view_is_wider_than_a_phone(lab):
    lab.page = lab.context.new_page()
    lab.page.set_viewport_size({"width": 360, "height": 800})
    page = lab.open("text=did+,+actually")
    page.click("#matches summary")
    page.locator("#matches .drawing").scroll_into_view_if_needed()
    expect(page.locator("#matches .node.match")).to_be_in_viewport()
    lab.fit()
    for tab in ("search", "label", "review", "suggest", "fit"):
        lab.visit(tab)
        expect(page.locator(f"#{tab}")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
