"""Parsers are shown a tidier text than people type, and the output has what they typed."""

import pytest
from conftest import needs

from vpematch import Corpus

WORD = "__ !< __"


@pytest.fixture(autouse=True)
def spacy_model():
    needs("en_core_web_sm", "text")


def words(tmp_path, text, *fields, format="text"):
    (tmp_path / "text.txt").write_text(text, "utf-8")
    emits = ", ".join(f"own_{number} = {field}" for number, field in enumerate(fields))
    found = Corpus(tmp_path / "text.txt", format=format).run(f"rule x match {WORD} emit {emits}")
    table = found.table(*(f"own_{number}" for number in range(len(fields))))
    return list(zip(*table.values(), strict=True))


@pytest.mark.parametrize(
    ("typed", "edited", "format"),
    [
        ("WE DON'T PICK IT UP.", "we don't pick it up.", "text"),
        ("WE DO N'T PICK IT UP .", "we do n't pick it up .", "tokens"),
        ("She says it DOESN’T work.", "She says it doesn't work.", "text"),
        ("They know we re here and i m not .", "They know we 're here and i 'm not .", "tokens"),
        ("She **gave** it _up_ 🥲 at last.", "She gave it up at last.", "text"),
        ("**We** ~~did~~ not lol go. *Bo* did :)", "We did not go. Bo did", "text"),
        ("haha we * did * go 😂", "we did go", "tokens"),
    ],
)
def test_informal_text_is_parsed_as_its_edited_form_is(tmp_path, typed, edited, format):
    fields = "tag", "dep", "this.governor.lemma", "sentence", "second_tag"
    found = words(tmp_path, typed, "text", *fields, format=format)
    assert "".join(word[0] for word in found) == typed.replace(" ", "")
    grammatical = [word[1:] for word in found if word[1] not in ("NFP", "UH")]
    assert grammatical == words(tmp_path, edited, *fields, format=format)


def test_offsets_slice_the_text_as_written(tmp_path):
    text = "NO, I CAN’T🥲 **sorry**\n- im ~~not~~ in\n"
    (tmp_path / "text.txt").write_text(text, "utf-8")
    found = list(Corpus(tmp_path / "text.txt").search(WORD))
    assert [text[word.start_char : word.end_char] for word in found] == [w.text for w in found]
    assert [word.text for word in found[:6]] == ["NO", ",", "I", "CA", "N’T", "🥲"]


def test_a_links_last_word_is_parted_from_its_target(tmp_path):
    assert ("off",) in words(tmp_path, "Now [turn it off](https://example.org/help).", "text")


def test_each_list_item_starts_a_sentence(tmp_path):
    found = words(tmp_path, "we need\n- eggs\n* some milk\n2. bread", "word", "sentence")
    assert len({dict(found)[word] for word in ("need", "eggs", "milk", "bread")}) == 4


@pytest.mark.parametrize("text", ["It was good\n- very good.", "She left on May\n19. "])
def test_a_wrapped_line_is_no_list_item(tmp_path, text):
    assert len(set(words(tmp_path, text, "sentence"))) == 1


def test_a_name_that_is_spelt_like_chat_is_kept_after_an_article(tmp_path):
    assert dict(words(tmp_path, "The IMO met in London.", "text", "dep"))["IMO"] == "nsubj"


def test_abbreviations_and_a_lone_star_are_shown_as_they_are(tmp_path):
    tags = dict(words(tmp_path, "The US sent NASA. I gave IBM 2 * 3 tons.", "text", "tag"))
    assert [tags[word] for word in ("US", "NASA", "IBM")] == ["NNP"] * 3
    assert words(tmp_path, "It is 2 * 3.", "text", "second_tag")[3][1] is not None


def test_a_text_of_nothing_but_such_marks_is_still_parsed(tmp_path):
    assert words(tmp_path, "lol 😂", "text") == [("lol",), ("😂",)]
