"""Ways in which the workbench once lost work, said what was not so, or got in the way."""

import re
import shutil
import stat

import pytest
from browsing import GO, RUNAWAY, browsed, expect, lab  # noqa: F401
from small_pack import RULES

import vpematch

# ruff: noqa: F811

MINE, THEIRS = "rule mine\n  match __ > WHNP\n", "rule theirs\n  match __ > WHADVP\n"
RIVALS = "candidates pair\nrule pair\n match R $-- V=verb\nverdict verb.token\n"
RIVALS += "gold verb_token = verb.token\n"
VPE = vpematch.find_packs("vpe")[0]


def drag_threshold(lab):
    page = lab.page
    box = page.locator(".curve").bounding_box()
    page.locator("circle.handle").hover()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 5, box["y"] + box["height"] / 2)
    with page.expect_response("**/api/report") as report:
        page.mouse.up()
    expect(page.locator("#fitted")).to_have_attribute("aria-busy", "false")
    return report.value.json()["stages"][0]


# Work was lost.


def test_a_rule_added_elsewhere_outlasts_a_reload_and_a_save(lab):
    page = lab.open()
    page.fill("#text", RULES + MINE)
    lab.state_is("rules", "unsaved")
    assert lab.save() == "Saved pack.vpm."
    lab.pack.write_text(RULES + MINE + THEIRS)
    lab.reload()
    expect(page.locator("#text")).to_have_value(RULES + MINE + THEIRS)
    lab.save()
    assert lab.pack.read_text() == RULES + MINE + THEIRS


def test_edits_on_both_sides_are_refused_until_both_are_kept(lab):
    page = lab.open()
    page.fill("#text", MINE + RULES)
    lab.pack.write_text(RULES + THEIRS)
    lab.reload()
    lab.state_is("rules", "conflict")
    assert lab.save().startswith("Not saved") and lab.pack.read_text() == RULES + THEIRS
    page.click("text=Keep both")
    lab.state_is("rules", "unsaved")
    lab.save()
    assert lab.pack.read_text() == MINE + RULES + THEIRS


def test_rules_in_a_link_never_outrank_the_file(lab):
    lab.open("pack=mine&text=rule+old%0A+match+MD")
    lab.sees("#copy", "not your pack")
    lab.sees("#total", "17 matches")
    lab.save()
    assert lab.pack.read_text() == RULES


def test_a_newer_model_is_used_and_not_overwritten(lab):
    page = lab.open()
    lab.fit()
    assert lab.save() == "Saved pack.vpm and pack.model."
    lab.fit_outside(0.77)
    newer = lab.model.read_bytes()
    lab.reload()
    lab.sees("#model-state", "threshold 0.77")
    assert lab.save() == "Saved pack.vpm." and lab.model.read_bytes() == newer

    lab.fit()
    lab.fit_outside(0.88)
    assert "but not the model" in lab.save() and vpematch.load(lab.pack).threshold == 0.88
    page.click("text=Replace it")
    lab.state_is("model", "saved")
    assert vpematch.load(lab.pack).threshold != 0.88


def test_stages_that_the_page_did_not_fit_are_kept(lab):
    shutil.copytree(VPE.parent, lab.pack.parent, dirs_exist_ok=True)
    found = vpematch.Corpus.sample().run("vpe").candidates()[:24]
    rows = [f"{m.file},{m.sentence},{m.token},{m.accepted}\n" for m in found]
    lab.gold.write_text("".join([*lab.rows[:2], *rows]))
    before = vpematch.Model.load(lab.model).stages
    lab.open("tab=fit")
    lab.fit()
    lab.sees(".scope", "kept from the saved model: antecedent")
    assert lab.save() == "Saved pack.vpm and pack.model."
    after = vpematch.Model.load(lab.model).stages
    assert after.keys() == before.keys() > {"neural", "then antecedent"}
    assert [name for name in after if after[name].trees != before[name].trees] == ["pack"]


def test_a_model_that_cannot_be_carried_over_is_replaced_only_on_request(lab):
    lab.model.write_text('{"vpematch_model": 99, "stages": {}}\n')
    lab.open()
    lab.fit()
    assert "would lose what it holds" in lab.save() and "99" in lab.model.read_text()


def test_a_save_tells_the_rules_that_it_wrote_from_a_read_only_model(lab):
    lab.fit_outside(0.77)
    lab.model.chmod(0o444)
    lab.open().fill("#text", RULES + "# mine\n")
    lab.fit()
    assert re.match("Saved pack.vpm, but not the model: .* is read-only", lab.save())
    assert lab.pack.read_text() == RULES + "# mine\n" and vpematch.load(lab.pack).threshold == 0.77


def test_nothing_is_written_to_labels_with_a_typo(lab):
    page = lab.open("tab=label")
    lab.on_show()
    lab.hold("status")  # So the keys come before it has noticed.
    lab.gold.write_text(typo := lab.gold.read_text().replace(",yes", ",yse", 1))
    for key in "ynz":
        assert lab.press(key).startswith("Not saved. labels.csv:7: the label 'yse'")
    assert lab.gold.read_text() == typo
    page.unroute_all(behavior="ignoreErrors")
    lab.reload()
    lab.sees("#labels-state", "labels.csv:7")
    lab.label_first(24)
    lab.sees("#left", "11 candidates left")  # With no nudge, it notices by itself.


def test_rivals_are_counted_and_a_yes_records_the_one_on_show(lab):
    lab.pack.write_text(RIVALS)
    page = lab.open("tab=label")
    lab.sees("#question .rivals", re.compile("Rival 1 of 2.*No rejects them all"))
    expect(page.locator("#question .c0")).to_have_text("look")
    page.keyboard.press("r")
    lab.sees("#question .rivals", "Rival 2 of 2")
    expect(page.locator("#question .c0")).to_have_text("go")
    lab.answer("y")
    lab.sees("#question", "Every candidate has a label")
    row = {"file": "b/01", "sentence": 2, "token": 3, "label": "yes", "verb_token": "1"}
    assert lab.labels()[-1] == row


def test_back_and_undo_bring_the_earlier_pattern(lab):
    page, text = lab.open("text="), lab.page.locator("#text")
    lab.search("VP < (VBZ < bakes)", "1 match")
    page.click(".example >> text=The passive")
    expect(text).to_have_value(re.compile("VBN"))
    page.go_back()
    expect(text).to_have_value("VP < (VBZ < bakes)")
    lab.settle()
    page.click("#matches summary")
    page.click('#matches .node[data-label="bread"]')
    page.click("text=Search for this")
    expect(text).to_have_value("bread")
    page.keyboard.press("Control+z")
    expect(text).to_have_value("VP < (VBZ < bakes)")
    text.press("Control+Shift+z")
    expect(text).to_have_value("bread")


def test_a_search_outlasts_a_visit_to_label(lab):
    page = lab.open("text=DT&by=word")
    page.click(".count[title=an]")
    lab.visit("label")
    lab.on_show()
    lab.visit("search")
    expect(page.locator("#text")).to_have_value("DT")
    expect(page.locator("#matches mark")).to_have_text(["an", "an"])


def test_keys_that_come_too_early_are_owned_up_to(lab):
    page = lab.open("tab=label")
    held = lab.hold("label", lambda: page.keyboard.type("ynu"))
    lab.sees("#missed", "2 keys did not count (n u)")
    held.continue_()
    lab.sees("#left", "10 candidates left")
    assert len(lab.labels()) == 25


def test_a_csv_file_gets_commas_and_keeps_its_mode(lab):
    lab.label_first(0)
    lab.open("tab=label")
    lab.answer("y")
    lab.gold.chmod(0o600)
    lab.answer("n")
    assert lab.gold.read_text().startswith("# partial\nfile,sentence,token,word,label\n")
    assert len(lab.labels()) == 2 and stat.S_IMODE(lab.gold.stat().st_mode) == 0o600


# The page said what was not so.


def test_candidates_at_one_word_and_files_of_one_name_are_kept_apart(lab):
    lab.pack.write_text("candidates c\nrule c\n match NX\nrule nested\n match __ < NX\n")
    lab.label_first(0)
    page, offered = lab.open("tab=label"), []
    for _ in range(4):
        lab.on_show()
        words = page.inner_text("#question mark")
        offered.append((lab.answer("y" if words == "The cat" else "n").split(",")[0], words))
    assert sorted(offered) == [
        ("a/01.mrg", "The cat"),
        ("a/01.mrg", "The cat on the mat"),
        ("a/01.mrg", "the mat"),
        ("b/01.mrg", "Dogs"),
    ]
    lab.fit()
    lab.sees(".scope", "4 labelled candidates, 1 of them yes")
    lab.visit("search")
    expect(page.locator("#matches .where")).to_have_text([*["a/01.mrg:1"] * 3, "b/01.mrg:1"])


def test_a_save_says_that_the_model_no_longer_fits(lab):
    page = lab.open()
    lab.fit()
    lab.save()
    page.fill("#text", RULES + MINE)
    assert "the model no longer fits" in lab.save()
    lab.reload()
    lab.state_is("model", "stale")
    lab.sees("#model-state", "The command refuses these rules")


def test_a_dragged_threshold_moves_the_figures_is_shown_and_is_not_dropped_in_silence(lab):
    page = lab.open()
    lab.fit()
    lab.save()
    before = page.inner_text("#error-count"), page.inner_text("#comparison table")
    stage = drag_threshold(lab)
    threshold = f"threshold {stage['threshold']:.2f}"
    assert (
        page.inner_text("#error-count") != before[0] and page.inner_text(".pair table") != before[1]
    )
    lab.sees("#comparison tr:has-text('reranker')", f"{100 * stage['lines'][-1]['f1']:.1f}")
    lab.reload()
    lab.state_is("model", "unsaved")
    lab.sees("#model-state", threshold)
    lab.sees(".readout", threshold.title())
    lab.save()
    assert vpematch.load(lab.pack).threshold == stage["threshold"]
    lab.fit()
    lab.sees(".before", threshold)
    with page.expect_response("**/api/report"):
        page.click("text=Use that")
    lab.settle()
    lab.sees("#model-state", threshold)
    page.click("text=Discard")
    lab.state_is("model", "saved")


def test_results_are_renewed_and_a_fit_goes_stale_when_what_they_read_changes(lab):
    lab.pack.write_text(rules := 'import "more.vpm"\n' + RULES)
    (more := lab.pack.with_name("more.vpm")).write_text("rule extra\n match MD\n")
    page = lab.open("pack=mine&show=extra")
    lab.sees("#total", "17 matches")
    lab.fit()
    lab.label_first(25), lab.notice()
    lab.sees("#fit-status", "Changed since this fit: the labels.")
    page.fill("#text", rules + "set trees = 5\n")
    lab.sees("#fit-status", "the rules, the labels.")
    lab.visit("search")
    more.write_text("rule extra\n match must\n"), lab.notice()
    expect(page.locator("#total")).to_have_text("1 match")
    lab.visit("fit")
    lab.sees("#fit-status", "the rules, more.vpm, the labels.")


@pytest.mark.parametrize("view", ["chunks", "bare"])
def test_a_draft_keeps_the_view_of_its_rule(lab, view):
    lab.pack.write_text(f"rule viewed\n view {view}\n match NP < (NN < bread)\n")
    page = lab.open()
    page.locator("#matches summary").first.click()
    page.locator('#matches .node[data-node="0"]').click()
    page.locator("#matches .node.match").click()
    page.click('#matches .node[data-label="bread"]')
    page.click("text=Search for this")
    expect(page.locator("#view")).to_have_value(view)
    expect(page.locator("#search[aria-busy=false] #matches mark").first).to_contain_text("bakes")


def test_the_page_shows_what_the_address_says(lab):
    page, text = lab.open(afresh=True), lab.page.locator("#text")
    page.click("#sources >> text=vpe")
    expect(text).to_have_value(VPE.read_text())
    lab.search("rule modal\n match MD", "17 matches")
    lab.sees("#copy", "not the pack vpe")
    page.evaluate("location.hash = 'pack=vpe'")
    expect(text).to_have_value(VPE.read_text())
    page.evaluate("location.hash = 'pack=other'")
    lab.sees("#notes", "no pack called other")
    expect(page.locator("#matches li")).to_have_count(0)
    for _ in range(4):
        page.go_back()
    expect(text).to_have_value(RULES)
    for address in ("page=1.5", "page=-2&sample=x&tab=%22", "page=99999999999999999999"):
        page.evaluate(f"location.hash = 'text=DT&{address}'")
        lab.sees("#pages", {"1": "page 2", "-": "page 1", "9": "page 3"}[address[5]])


@pytest.mark.parametrize("pack", ["vpe", "mine"])
def test_of_all_candidates_just_the_accepted_have_antecedents(lab, pack):
    page = lab.open(f"pack={pack}&show=*")
    expect(page.locator("#matches .filled").first).to_be_visible()
    rows = lab.exported_rows()
    assert {row["accepted"] for row in rows if row["antecedent.text"]} == {"true"}
    rejected = page.locator("#matches li").nth([row["accepted"] for row in rows].index("false"))
    rejected.locator("summary").click()
    expect(rejected.locator(".why")).to_contain_text("Rejected")
    expect(rejected.locator(".filled")).to_have_count(0)
    page.fill("#by", "antecedent.text")
    lab.sees("#chart", next(row["antecedent.text"] for row in rows if row["antecedent.text"]))


def test_undo_says_what_it_took_back_and_shows_that_candidate(lab):
    page = lab.open("tab=label")
    lab.on_show()
    page.keyboard.press("z")
    lab.sees("#said", "Took back “no” for mystery.mrg, sentence 21")
    lab.sees("#question .where", "mystery.mrg, sentence 21")
    assert lab.answer("u") == "mystery.mrg, sentence 21"
    assert lab.labels()[-1] == {"file": "mystery", "sentence": 21, "token": 1, "label": "unsure"}


def test_undo_of_a_label_that_this_tab_had_not_heard_of_leaves_the_keys_working(lab):
    lab.open("tab=label")
    lab.hold("status")
    lab.label_first(25)
    lab.answer("z")
    assert lab.answer("u") == "mystery.mrg, sentence 22"


# It got in the way.


def test_an_old_label_is_found_and_changed_in_place(lab):
    page, before = lab.open("tab=review"), lab.labels()
    lab.sees("#listed", "24 labels")
    page.select_option("#only", "yes")
    page.fill("#words", "CLOCK")
    expect(page.locator("#labels mark")).to_have_text(["why"])
    page.click("#labels .marks .no")
    expect(page.locator("#labels [aria-pressed=true]")).to_have_text("no")
    changed = [new for old, new in zip(before, lab.labels(), strict=True) if new != old]
    assert changed == [{"file": "mystery", "sentence": 3, "token": 10, "label": "no"}]


def test_every_error_has_its_place_and_rules_and_is_relabelled_in_its_tree(lab):
    lab.label_first(35)
    lab.gold.write_text(
        lab.gold.read_text() + "".join(f"kitchen,{n},1,yes\n" for n in range(1, 15))
    )
    page = lab.open()
    lab.fit()
    lab.bench.call("threshold", value=0), lab.notice()
    lab.settle()
    lab.sees("#error-count", "35 errors")
    expect(page.locator("#errors li")).to_have_count(25)
    hit = page.locator("#errors li", has_text="mystery.mrg:7")
    expect(hit).to_contain_text(re.compile("false hit, score.*final"))
    hit.locator("summary").first.click()
    expect(hit.locator(".node.match")).to_contain_text("WP")
    page.keyboard.press("y")
    expect(hit.locator(".marks [aria-pressed=true]")).to_have_text("yes")
    lab.sees("#fit-status", "the labels")
    page.click("#error-pages >> text=Next")
    expect(page.locator("#errors li")).to_have_count(10)
    miss = page.locator("#errors li", has_text="no candidate").last
    miss.locator("summary").click()
    expect(miss.locator(".node.match")).to_be_visible()
    miss.locator(".marks .no").click()
    expect(miss.locator(".marks [aria-pressed=true]")).to_have_text("no")
    rows = {(row["file"], row["sentence"], row["token"]): row["label"] for row in lab.labels()}
    assert (rows["mystery", 7, 3], rows["kitchen", 14, 1]) == ("yes", "no")


def test_a_slow_search_says_so_and_can_be_stopped_or_typed_over(lab):
    page = lab.open("text=MD")
    lab.sees("#total", "17 matches")
    page.fill("#text", RUNAWAY)
    expect(page.locator("#searching")).to_be_visible()
    expect(page.locator("#matches")).to_have_css("opacity", "0.35")
    page.click("#stop")
    lab.sees("#notes", "stopped")
    expect(page.locator("#total")).to_be_empty()
    with page.expect_request("**/api/page"):
        page.click("text=Search again")
    lab.search("must", "1 match")


def test_of_two_searches_that_are_asked_for_at_once_the_second_is_not_stopped(lab):
    page, stopped = lab.open("text="), []

    def note(route):
        stopped.append(route.request.post_data_json["ticket"])
        route.continue_()

    page.route("**/api/stop", note)
    # Only a run that seems old is stopped at once, so the clock is put forward meanwhile.
    both = f"performance.now = () => 1e9; ['text=DT', 'text=MD'].forEach({GO})"
    held = lab.hold("page", lambda: page.evaluate(f"{both}; delete performance.now"))
    held.continue_()
    lab.settle()
    assert page.inner_text("#total") == "17 matches"
    assert held.request.headers["x-ticket"] not in stopped


def test_an_export_runs_once_shows_progress_lets_searches_by_and_can_be_cancelled(lab):
    page, asked = lab.open("text=MD"), []

    def make_endless(route):
        asked.append(route.request)
        route.continue_(post_data={"ask": {"text": RUNAWAY}, "to": "csv"})

    lab.sees("#total", "17 matches")
    page.route("**/api/export", make_endless)
    page.dblclick("[data-export=csv]")
    lab.sees("#job", "Exporting")
    expect(page.locator("#cancel")).to_be_enabled()
    lab.search("must", "1 match")
    page.click("#cancel")
    lab.sees("#said", "Exporting was cancelled")
    expect(page.locator("#job")).to_be_hidden()
    assert len(asked) == 1


def test_two_tabs_offer_different_candidates(lab):
    lab.open("tab=label")
    first, page = lab.on_show(), lab.page
    lab.page = lab.context.new_page()
    lab.open("tab=label")
    assert lab.answer("n") != first
    lab.page = page
    lab.notice()
    lab.sees("#left", "10 candidates left")
    assert lab.on_show() == first


def test_escape_leaves_the_editor_and_trees_take_keys(lab):
    page = lab.open("tab=label")
    lab.on_show()
    page.keyboard.press("e")
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.press("Escape")
    lab.answer("y")
    assert page.input_value("#text") == RULES and len(lab.labels()) == 25
    page.evaluate("location.hash = 'text=VBZ+<+bakes'")
    page.locator("#matches summary", has_text="bakes").press("Enter")
    expect(page.locator("#matches .tree")).to_be_visible()
    for key in ("Tab", "Space", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    lab.sees("#matches .draft code", "@VP < VBZ")


def test_a_newcomers_first_pattern_meets_no_error(lab):
    lab.pack.unlink()
    page = lab.open_blank()
    expect(page.locator("#chart .count").first).to_be_visible()
    lab.search("RP", "13 matches")
    lab.sees("#chart", "up")
    page.click(".example >> text=A modal")
    lab.search("RP", "13 matches")
    lab.sees("#chart", "does not apply")
    expect(page.locator(".problem:visible")).to_have_count(0)


def test_scripts_load_where_the_system_calls_them_plain_text(lab):
    """The server of all these tests is started on such a system: see `LIKE_WINDOWS`."""
    lab.open("text=NX")
    lab.sees("#total", "4 matches")
    assert lab.bench.request("/static/main.js")[0] == 200
    assert lab.bench.headers.get_content_type() == "text/javascript"


def test_a_page_writes_nothing_to_a_workbench_that_was_restarted_with_other_files(lab):
    page = lab.open()
    page.fill("#text", RULES + MINE)
    status = {**lab.bench.call("status"), "run": "another", "setup": "other files"}
    page.route("**/api/status", lambda route: route.fulfill(json=status))
    lab.notice()
    lab.sees("#away", "restarted with other files")
    assert lab.save().startswith("Not saved") and lab.pack.read_text() == RULES


def test_an_edit_to_the_corpus_renews_the_page_and_spares_its_unsaved_work(lab):
    page, trees = lab.open(), lab.folder / "b/01.mrg"
    page.fill("#text", RULES + MINE)
    lab.fit()
    before = trees.read_text()
    try:
        with page.expect_event("load"):
            trees.write_text("(S (N Cats) (V purr))\n" + before)
        lab.sees("#fit-status", "Changed since this fit: the corpus")
        lab.sees("#error-count", "Fit again")
        expect(page.locator("#text")).to_have_value(RULES + MINE)
        page.evaluate("sessionStorage.clear()")  # The next test shares this tab.
    finally:
        page.goto("about:blank")
        trees.write_text(before)
