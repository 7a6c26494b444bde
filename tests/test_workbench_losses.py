"""Page actions, outside edits, reloads and kills in a seeded order lose no rule, label or model."""

import os
import random
import re
from itertools import count

import pytest
from browsing import browsed, expect, lab  # noqa: F401

import vpematch

# ruff: noqa: F811

SEEDS = range(int(os.environ.get("VPEMATCH_SEEDS", "1")))
RULE = re.compile(r"rule (_\w+)")
# In one go, since an outside edit that is noticed meanwhile would move the caret.
TYPE = """([at, text]) => {
  const area = document.getElementById("text");
  area.focus();
  area.setSelectionRange(at, at);
  document.execCommand("insertText", false, text);
}"""


class Day:
    """Each step does one thing, and notes what must from then on be there."""

    def __init__(self, lab, chance):
        self.lab, self.chance, self.numbers = lab, chance, count()
        self.typed, self.on_disk = set(), set()
        """Names of rules: all that the page has been given, and all that the file has had."""
        self.rows = lab.gold.read_text().splitlines()
        self.model = None
        """The file's bytes."""
        self.has_fit = False
        """Whether the server has a fit that is newer than the file, and so may replace it."""

    def new_rule(self, names):
        """A helper rule is no column, so models go on fitting the pack."""
        names.add(name := f"_r{next(self.numbers)}")
        return f"rule {name}\n  match __\n"

    def type_rule(self):
        self.lab.page.evaluate(TYPE, [self.chance.choice([0, 1 << 20]), self.new_rule(self.typed)])
        self.lab.page.keyboard.press("Escape")

    def add_rule_outside(self):
        self.lab.pack.write_text(self.lab.pack.read_text() + self.new_rule(self.on_disk))

    def save(self):
        lab = self.lab
        if (said := lab.save()).startswith("Not saved"):
            assert "changed elsewhere" in said
            lab.notice(), lab.settle()
            if lab.page.inner_text("#rules-state .state") == "conflict":
                lab.page.click("text=Keep both")
                lab.state_is("rules", "unsaved")
            said = lab.save()
        assert said.startswith("Saved pack.vpm") and ("and pack.model" in said) == self.has_fit
        self.on_disk |= self.typed
        self.model, self.has_fit = lab.model.read_bytes() if self.has_fit else self.model, False

    def label(self):
        self.lab.notice()
        self.lab.visit("label")
        key = self.chance.choice("ynu")
        file, sentence = self.lab.answer(key).split(".mrg, sentence ")
        self.rows.append(row := self.lab.gold.read_text().splitlines()[-1])
        assert re.fullmatch(rf"{file},{sentence},\d+,{key}\w+", row)

    def undo(self):
        self.lab.notice()
        self.lab.visit("label")
        self.lab.answer("z")
        self.rows.pop()

    def label_outside(self):
        self.rows.append(self.chance.choice(self.lab.rows[2:20]).strip())
        self.lab.gold.write_text(self.lab.gold.read_text() + self.rows[-1] + "\n")

    def fit(self):
        self.lab.notice()
        self.lab.fit()
        self.has_fit = True

    def fit_outside(self):
        self.lab.fit_outside(next(self.numbers) / 1000)
        self.model, self.has_fit = self.lab.model.read_bytes(), False

    def reload(self):
        self.lab.reload()

    def kill(self):
        lab = self.lab
        lab.notice(), lab.settle()
        lab.bench.kill(), lab.notice()
        lab.sees("#away", "not running")
        assert lab.save().startswith("Not saved")
        lab.serve(lab.bench.port)
        lab.notice()
        lab.sees("#away", "was restarted")
        with lab.context.new_page() as other_tab:
            other_tab.goto(lab.bench.url)
            expect(other_tab.locator("#rules-state .state")).to_be_visible()
        lab.notice()
        expect(lab.page.locator("#away")).to_be_hidden()
        self.has_fit = False

    def check(self):
        lab = self.lab
        assert self.on_disk == set(RULE.findall(lab.pack.read_text()))
        assert self.typed <= set(RULE.findall(lab.page.input_value("#text")))
        assert self.rows == lab.gold.read_text().splitlines()
        assert self.model == (lab.model.read_bytes() if lab.model.exists() else None)


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost(lab, seed):
    day = Day(lab, random.Random(seed))
    steps = [day.type_rule, day.add_rule_outside, day.save] * 4 + [day.label] * 3
    steps += [day.label_outside, day.undo, day.reload] * 2 + [day.fit, day.fit_outside, day.kill]
    day.chance.shuffle(steps)
    lab.open()
    # Whatever the seed, one save meets rules and a model that are newer than the page's.
    clash = day.fit, day.type_rule, day.fit_outside, day.add_rule_outside, day.save
    for step in [*steps, *clash, day.fit, day.save]:
        print(step.__name__)
        step()
        day.check()
    assert len(day.on_disk) == 10 and vpematch.load(lab.pack).model
