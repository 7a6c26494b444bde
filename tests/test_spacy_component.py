"""The packs as a component of a spaCy pipeline."""

import pickle
import subprocess
import sys

import pytest
from conftest import needs

import vpematch

TEXTS = [
    "Ann sold her car.\n\nBo did too, and then he gave the money up.",
    "",
    " \n",
    "🙂",
    "She did too.",
]


@pytest.fixture(scope="module")
def nlp():
    needs("en_core_web_sm", "text")
    import spacy

    pipeline = spacy.load("en_core_web_sm", exclude=["ner"])
    pipeline.add_pipe("vpematch", config={"packs": ["vpe", "vpc"]})
    return pipeline


def shown(doc):
    [site], [particle] = doc.spans["vpe"], doc.spans["vpc"]
    return (
        site.text,
        site._.antecedent.text,
        particle._.verb.text,
        particle.text,
        site._.score > 0.5,
    )


WANTED = ("did", "sold her car", "gave", "up", True)


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("pack", ["vpe", "vpc"])
def test_spans_have_every_field_of_the_pack(nlp, pack):
    doc = nlp(TEXTS[0])
    assert shown(doc) == WANTED
    [span], results = doc.spans[pack], vpematch.load(pack)(doc)
    assert (span.label_, span._.fields) == (pack, results[0].to_dict())
    names = list(table := results.table())
    for name in names[names.index("pack") : names.index("before")]:
        field, _, part = name.partition(".")
        if part == "text":
            assert [token.text for token in span._.get(field)] == table[name][0].split()
        elif part not in ("sentence", "token", "end"):
            assert span._.get(name.replace(".", "_")) == pytest.approx(table[name][0], abs=1e-5)
    assert doc[:1]._.score is None


@pytest.mark.parametrize("processes", [1, 2])
def test_a_batch_gives_what_each_text_gives_alone(nlp, processes):
    def sites(doc):
        return [(span.start, span._.score) for group in doc.spans.values() for span in group]

    alone = [sites(nlp(text)) for text in TEXTS]
    docs = list(nlp.pipe(TEXTS, n_process=processes, batch_size=3))
    assert list(map(sites, docs)) == alone and list(map(len, alone)) == [2, 0, 0, 0, 1]
    assert shown(docs[0]) == WANTED


def test_docs_keep_their_fields_when_saved_or_joined(nlp):
    from spacy.tokens import Doc, DocBin

    doc = nlp(TEXTS[0])
    saved = DocBin(docs=[doc], store_user_data=True).to_bytes()
    copies = [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        *DocBin(store_user_data=True).from_bytes(saved).get_docs(nlp.vocab),
        pickle.loads(pickle.dumps(doc)),
        Doc.from_docs([nlp("It rained."), doc]),
    ]
    assert [shown(copy) for copy in copies] == [WANTED] * 4


def test_a_saved_pipeline_needs_no_import_and_others_load_no_engine(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    code = f"""
import sys, spacy
spacy.blank("en")
print(sorted(name for name in sys.modules if name.startswith("vpematch.")))
doc = spacy.load({str(tmp_path / "saved")!r})({TEXTS[0]!r})
print(doc.spans["vpe"][0]._.antecedent)
"""
    assert python(code).splitlines() == ["['vpematch.spacy_component']", "sold her car"]


def test_a_saved_pipeline_takes_its_own_packs_with_it(nlp, tmp_path):
    import spacy

    (own := tmp_path / "own").mkdir()
    (own / "pack.vpm").write_text('import "nouns.vpm"\nrule phrase\n match NP < (NN < money)\n')
    (own / "nouns.vpm").write_text("rule noun\n match NN < car\n")
    saved = spacy.blank("en")
    with pytest.raises(vpematch.VpematchError, match="no such pack"):
        saved.add_pipe("vpematch", config={"packs": [str(tmp_path / "other")]})
    saved.add_pipe("vpematch", config={"packs": [str(own), "rule modal\n match MD"]})
    first, second = nlp(TEXTS[0]), nlp(TEXTS[0])
    wanted = [span.text for span in saved(first).spans["own"]]
    assert "the money" in wanted
    saved.to_disk(tmp_path / "saved")
    own.rename(tmp_path / "gone")
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    spacy.load(moved).to_disk(moved)
    component = pickle.loads(pickle.dumps(spacy.load(moved).get_pipe("vpematch")))
    assert [span.text for span in component(second).spans["own"]] == wanted


def test_plain_rules_label_their_spans(nlp):
    rules = "rule money\n match NP < (NN=noun < money)\n emit size = width\n"
    component = pickle.loads(pickle.dumps(nlp.create_pipe("vpematch", config={"packs": [rules]})))
    doc = component(nlp(TEXTS[0]))
    [span] = doc.spans["rules"]
    assert (span.label_, span.text, span._.noun.text, span._.size) == (
        "money",
        "the money",
        "money",
        2,
    )


@pytest.mark.parametrize("disabled", [["parser"], ["tagger", "attribute_ruler", "lemmatizer"]])
def test_a_pipeline_that_does_not_parse_is_told_so(nlp, disabled):
    with pytest.raises(vpematch.VpematchError, match="after the tagger and the parser"):
        nlp(TEXTS[0], disable=disabled)
