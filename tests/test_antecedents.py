"""The ellipsis pack's antecedents: before and after the trigger, far back in speech, and none."""

import pytest
from conftest import needs

import vpematch

GATE = (
    '"Can you fix the gate?" she asked. He thought about it for a while. It was raining. '
    '"I can\'t," he said.'
)


@pytest.fixture(scope="module")
def vpe():
    needs("spacy", "text")
    return vpematch.load("vpe")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Although Tom didn't, Mia signed the lease.", "signed the lease"),
        ("The shop closes at six. If you can, pick up some milk.", "pick up some milk"),
        (GATE, "fix the gate"),
        (GATE.replace("It was raining.", "It was raining. The mud was deep."), "fix the gate"),
        ("Eva dances. Rui does too.", "dances"),
        ("Bo paints. Cy does.", "paints"),
        ("Go on, I dare you to.", "Go on"),
        ("She signed, since her lawyer urged her to.", "signed"),
        ("Please don't.", None),
        ("Oh, I couldn't.", None),
        ("I really hope she does.", None),
    ],
)
def test_the_antecedent(vpe, text, wanted):
    [match] = vpe(text)
    assert (match.antecedent and match.antecedent["text"]) == wanted


def test_a_plain_case_scores_above_a_doubtful_one(vpe):
    [plain] = vpe("Did you water the ferns? Yes, I did.")
    [doubtful] = vpe("Ada said she would try to get Per to water the ferns, and in May he did.")
    assert 1 > plain.antecedent["score"] > 0.8 > doubtful.antecedent["score"] > 0


def test_a_rejected_trigger_has_no_antecedent(vpe):
    results = vpe("Ada grows leeks. We know what she does.")
    [site] = results.why(2)
    assert (site.accepted, site.antecedent) == (False, None)
    assert results.candidates().count_by("antecedent") == {"": 1}


def test_a_long_flat_sentence_has_a_bounded_number_of_candidates(tmp_path):
    def candidates(words):
        nouns = "(NN tea) (, ,) " * (words // 2)
        (tmp_path / "a.mrg").write_text(f"(S (VB Buy) {nouns} (IN if) (PRP you) (MD can))")
        (tmp_path / "gold.csv").write_text(
            "file,sentence,token,antecedent_sentence,antecedent_token,antecedent_end\n"
            f"a,1,{words + 4},1,1,2"
        )
        labelled = vpematch.Corpus(tmp_path / "a.mrg").labelled(tmp_path / "gold.csv")
        return len(vpematch.matrix("vpe", labelled, stage="antecedent"))

    assert 0 < candidates(100) == candidates(200)


def test_the_verdict_gives_no_probability(vpe):
    [match] = vpematch.load("vpe", rules_only=True)("Ada grows leeks. Her uncle does too.")
    assert (match.antecedent["text"], match.antecedent["score"]) == ("grows leeks", None)
