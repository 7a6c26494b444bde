"""A pattern file says what it needs, and a file that lacks it is refused."""

from dataclasses import replace
from pathlib import Path

import pytest

from vpematch import Corpus
from vpematch.errors import InputError
from vpematch.learn import needs
from vpematch.readers.brackets import reader as brackets
from vpematch.resources import PATTERNS
from vpematch.stream import decoding, parts

PENN = "(S (NP (PRP She)) (VP (VBD gave) (PRT (RP up))) (. .))\n"
UNTAGGED = "(S (NP She) (VP gave (PRT up)) .)\n"
FOREIGN = {
    "untagged.prd": UNTAGGED,
    "brown.txt": "The/AT men/NNS gave/VBD up/RP and/CC she/PPS did/DOD too/RB ./.\n",
    "lower.txt": "The/at men/nns gave/vbd up/rp ./.\n",
    "claws.txt": "She_PNP gave_VVD up_AVP ._PUN\n",
    "old.psd": "( (IP-MAT (NP-SBJ (D the) (N man)) (MD will) (VB give) (RP up) (. .)) (ID A,1))",
    "short.psd": "( (IP-MAT (NP-SBJ (PRO He)) (VBD gave) (RP up) (. .)) (ID A,1))",
    "upos.conllu": "1\tGive\tgive\tVERB\t_\t_\t0\troot\t_\t_\n"
    "2\tup\tup\tADP\t_\t_\t1\tcompound:prt\t_\t_\n\n",
    "german.mrg": "(S (PPER Sie) (VVFIN gab) (PTKVZ auf) ($. .))",
}
PACK = 'rule _verbal "verbs"\n  match VP < VBD\nneeds _verbal\nrule clause\n  match S'


@pytest.mark.parametrize("name", FOREIGN)
def test_the_packs_refuse_other_tags(name, tmp_path):
    (tmp_path / name).write_text(FOREIGN[name])
    with pytest.raises(InputError, match=rf"{name}: .* needs .*Penn.*--reparse"):
        Corpus(tmp_path / name).run(rules_only=True).count()


def test_every_use_of_a_pack_refuses_one_odd_file(tmp_path, run):
    (folder := tmp_path / "trees").mkdir()
    for name, text in {"a": PENN, "b": UNTAGGED, "c": PENN}.items():
        (folder / f"{name}.mrg").write_text(text * 9)
    (tmp_path / "gold.tsv").write_text("file\tsentence\ttoken\na\t1\t3\n")
    gold = ["--gold", tmp_path / "gold.tsv"]
    for before, after in [
        ([], ["--rules-only", "--to", "csv"]),
        ([], ["--rules-only", "--types"]),
        ([], ["--rules-only", "--why", "1"]),
        (["score"], ["--rules-only", *gold]),
        (["fit"], [*gold, "-o", tmp_path / "x.model"]),
    ]:
        done = run(*before, folder, "--patterns", "vpc", *after)
        assert (done.returncode, done.stdout) == (2, "")
        assert "b.mrg: vpc needs" in done.stderr


def test_every_bundled_pack_has_needs():
    for path in PATTERNS.glob("*/pack.vpm"):
        with pytest.raises(InputError, match="needs"):
            Corpus(UNTAGGED).run(Path(str(path)), rules_only=True).count()


@pytest.mark.parametrize(
    "text",
    [
        "(UH Hi)",
        "(S (NN IP-address) (-DFL- N_S) (-DFL- E_S))",
        "(S (RT RT) (USR @mia) (: :) (UH wow) (HT #wow) (URL example.org))",
        "(S (PRO$ My) (NN-1 word) (^VB slip) (NN|JJ up))",
        f"(X (XX no) (XX parse))\n(())\n(())\n(X (X none))\n{PENN}",
        "(S (-NONE- *))",
    ],
)
def test_short_files_slips_and_failed_parses_pass(text):
    assert Corpus.from_text(text, "brackets").run(rules_only=True).counts()["vpe"] == 0


@pytest.mark.parametrize("shard_chars", [300, 4_000_000])
@pytest.mark.parametrize("jobs", [1, 2])
def test_each_stretch_decides_however_the_file_is_cut(shard_chars, jobs, tmp_path, monkeypatch):
    monkeypatch.setattr(brackets, "READER", replace(brackets.READER, shard_chars=shard_chars))
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 101)
    monkeypatch.setattr(parts, "SMALLEST_BATCH", 100)
    half = needs.STRETCH // 2

    def count(text):
        (tmp_path / "a.mrg").write_text(text)
        (tmp_path / "b.mrg").write_text(PENN)
        return Corpus(tmp_path, cache=False, jobs=jobs, keep=False).run(PACK).count()

    assert count((UNTAGGED * half + PENN * half) * 2) == 4 * half + 1
    assert count(UNTAGGED * 20 + PENN * 20) == 41
    early, late = UNTAGGED * (half + 1) + PENN * 3 * half, PENN * 4 * half + UNTAGGED * 3
    for text in (early, late, PENN * 20 + UNTAGGED * 21):
        with pytest.raises(InputError, match=r"a\.mrg: rules needs verbs"):
            count(text)


def test_a_stray_fragment_is_noted_but_many_are_refused(tmp_path):
    def count(fragments):
        for number in range(30):
            text = "(TITLE Chapter One)" if number < fragments else PENN
            (tmp_path / f"{number:02}.mrg").write_text(text)
        return Corpus(tmp_path, cache=False, tell=told.append).run(PACK).count()

    told = []
    assert count(1) == 29
    assert len(told) == 1
    assert "00.mrg: rules needs verbs; stray sentences" in told[0]
    with pytest.raises(InputError, match=r"00\.mrg: rules needs verbs"):
        count(4)


def test_no_corpus_with_penn_tags_is_refused(data):
    folders = [*data.glob("*/trees"), *data.glob("*/charniak"), data / "conll2000"]
    english = [folder for folder in folders if folder.parent.name != "icepahc"]
    pack = 'import "penn.vpm"\nneeds _penn_tags\nrule modal\n  match MD'
    assert Corpus(english, keep=False).run(pack).count() > 1000


def test_an_antecedent_in_chunked_text_reaches_past_the_verbs():
    chunks = "[NP Mia/NNP ] [VP signed/VBD ] [NP the/DT lease/NN ] ,/, and/CC"
    text = f"{chunks} [NP Leo/NNP ] [VP did/VBD ] [ADVP too/RB ] ./.\n"
    found = Corpus.from_text(text, "tagged").run("vpe")
    assert found.table("antecedent.text") == {"antecedent.text": ["signed the lease"]}
