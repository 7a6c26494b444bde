"""The vpe pack's `resolved` field, and `--to resolved`."""

import json
from collections import Counter

import pytest
from conftest import needs

import vpematch
from bench.ellipsis.resolution import DEVELOPMENT, is_right, items, marks_of
from vpematch import Corpus

SOURCE = "(S (NP (NNP Ada)) (VP (VBZ grows) (NP (NNS leeks))) (. .))\n"
GAP = "(S (NP (NNP Bo)) (VP (VBZ does) (RB n't)) (. .))\n"
STORY = (
    "  Ada grows  leeks,\r\nas does\r\nher uncle.\r\n\r\n\tWe rowed (slowly) home. "
    "“Did you lock your door?” “No, I didn’t.”\r\n\r\nIvo sang, but Bo didn't and Cy did.  \r\n"
)
FILLED = (
    "  Ada grows  leeks,\r\nas\r\nher uncle does grow leeks.\r\n\r\n\tWe rowed (slowly) home. "
    "“Did you lock your door?” “No, I didn’t lock my door.”\r\n\r\n"
    "Ivo sang, but Bo didn't sing and Cy did sing.  \r\n"
)


@pytest.fixture(scope="module")
def vpe():
    return vpematch.load("vpe")


@pytest.fixture
def prose():
    needs("spacy", "text")


def test_the_field_and_the_concordance(vpe):
    [match] = vpe(Corpus(SOURCE + GAP))
    assert match["resolved"] == "Bo doesn't grow leeks."
    assert match["antecedent"]["text"] == "grows leeks"
    assert match["antecedent"]["form"] == "grow leeks"
    assert "Bo **does** n't [grow leeks] ." in str(match)
    assert "resolved" not in vpe(Corpus(SOURCE + GAP)).render()


def test_no_antecedent_means_no_resolution(vpe):
    results = vpe(Corpus("(S (NP (PRP I)) (VP (MD wo) (RB n't) (VP (-NONE- *?*))) (. .))"))
    assert [(match["antecedent"], match["resolved"]) for match in results] == [(None, None)]
    assert results.render("resolved") == "I won't.\n"


def test_the_development_set(vpe, prose):
    """Most misses are of a trigger or an antecedent, so they move with the models."""
    table = items(DEVELOPMENT)
    marks = [right for right, _ in marks_of(vpe, table)]
    assert sum(marks) >= 0.9 * len(table)
    sizes = Counter(item["phenomenon"] for item in table)
    hits = Counter(item["phenomenon"] for item, right in zip(table, marks, strict=True) if right)
    assert [name for name, size in sizes.items() if size > 8 and hits[name] < 0.7 * size] == []


def test_the_comparison_forgives_only_what_it_should():
    assert is_right("Bo does grow leeks, but won’t.", "no | bo grows leeks but will not")
    assert not is_right("Bo did grow leeks.", "Bo grows leeks.")
    assert not is_right("Bo does grows leeks.", "Bo does grow leeks.")
    assert is_right(None, "") and not is_right("Bo does.", "") and not is_right(None, "Bo does.")


def test_an_ellipsis_inside_the_antecedent_is_filled_in_too(vpe, prose):
    results = vpe("Ada sold the farm. Bo wanted to, and Cy did too.")
    assert results[-1]["antecedent"]["form"] == "want to sell the farm"
    # The antecedent may be the earlier clause, its trigger alone, or the first verb phrase.
    results = vpe("Ada has sold the farm. Bo says that he has. Cy does too.")
    assert results[-1]["antecedent"]["form"] in ("say that he has sold the farm", "sell the farm")


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("Ann ran home. Bob did too. Carl did too. Dora didn't.", "run home"),
        ("Ann is tired. Bob is too. Carl is too. Dora isn't.", "tired"),
        ("There were some complaints, but there shouldn't have been.", "any complaints"),
        ("He doesn't eat meat anymore, but she does.", "eat meat"),
        ("She was singing, and he will too.", "sing"),
        ("They lay on the grass, and we have too.", "lain on the grass"),
    ],
)
def test_the_copy(vpe, prose, text, form):
    assert {match["antecedent"]["form"] for match in vpe(text)} == {form}


def test_trees_become_running_text_a_sentence_a_line(run, tmp_path):
    (tmp_path / "a.mrg").write_text(SOURCE + GAP + SOURCE)
    result = run(tmp_path / "a.mrg", "--patterns", "--to", "resolved")
    assert result.stdout == "Ada grows leeks.\nBo doesn't grow leeks.\nAda grows leeks.\n"


def test_prose_stays_byte_for_byte(vpe, prose, tmp_path):
    (tmp_path / "story.txt").write_bytes(STORY.encode())
    vpe(Corpus(tmp_path / "story.txt")).save(tmp_path / "filled.txt", "resolved")
    assert (tmp_path / "filled.txt").read_bytes() == FILLED.encode()
    assert vpe(STORY).render("resolved") == FILLED
    assert vpe(" No gap\nhere. ").render("resolved") == " No gap\nhere. "


def test_records_stay_records(vpe, prose, tmp_path):
    rows = 'id,text,n\r\n7,Ada left. Bo didn\'t.,"1"\r\n8,,2\r\n9,Cy sang.,3\r\n'
    (tmp_path / "a.csv").write_bytes(rows.encode())
    assert vpe(Corpus(tmp_path / "a.csv")).render("resolved") == rows.replace("'t", "'t leave")
    (tmp_path / "a.jsonl").write_text('{"text": "Ada left.\\nBo did too.", "n": 1.50}\n')
    filled = vpe(Corpus(tmp_path / "a.jsonl")).render("resolved")
    assert json.loads(filled)["text"] == "Ada left.\nBo did leave too." and "1.50}" in filled


def test_a_long_file_comes_out_whole_for_any_number_of_jobs(vpe, tmp_path):
    padding = f"(S (NP (NN {'x' * 4000})) (. .))\n"
    (tmp_path / "long.mrg").write_text((SOURCE + GAP + padding) * 1600)
    expected = f"Ada grows leeks.\nBo doesn't grow leeks.\n{'x' * 4000}.\n" * 1600
    for jobs in (1, 2):
        parts = list(vpe(Corpus(tmp_path / "long.mrg", jobs=jobs)).output("resolved"))
        assert sum(count > 0 for _, count in parts) > 1
        assert b"".join(part for part, _ in parts).decode() == expected


def test_a_very_long_sentence_stays_within_the_limits(vpe):
    source = "(S (NP (PRP I)) (VP (VBD lost) (NP (PRP$ my) (NN hat))))"
    gap = "(S (NP (PRP she)) (VP (VBD did) (ADVP (RB too))))"
    text = vpe(Corpus(f"(S {f'{source} (CC and) {gap} (, ,) ' * 300})")).render("resolved")
    assert text.count("she did lose her hat too") > 290


def test_any_rule_can_give_the_field_and_changes_are_merged():
    rules = """rule _loud match __ replace this with cased(word, "AA") + " !"
        rule noun match NNP|NNS emit resolved = reworded(this.root, _loud)"""
    assert Corpus(SOURCE).run(rules).render("resolved") == "ADA ! grows LEEKS !.\n"


def test_a_search_without_the_field_is_refused(run):
    result = run("--sample", "-e", "MD", "--to", "resolved")
    assert (result.returncode, result.stdout) == (2, "")
    assert "needs a text field called `resolved`" in result.stderr
