"""Which of a folder's files are searched, and what is said of the others."""

import gzip
import os
import shutil
from pathlib import Path

import pytest
from reading import conllu

from vpematch.errors import InputError
from vpematch.readers.base import ReadOptions
from vpematch.stream.inputs import list_inputs

FAULTS = Path(__file__).parent / "faults" / "folders"
TREE = "(S (NP (PRP He)) (VP (MD can)) (. .))\n"
PROSE = "She can swim and he can too. I like tea, but Bob does not.\n"
NEGRA = "#BOS 1\nEr PPER -- SB 500\n#500 S -- -- 0\n#EOS 1\n"
TREES = {"a.mrg": TREE, "b.mrg": TREE}
CHAPTERS = {"ch1.txt": PROSE, "ch2.txt": PROSE}


def listed(folder, files, **options):
    """The names that are searched. Every other file must be counted in a note."""
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    listing = list_inputs([str(folder)], ReadOptions(**options), {})
    names = {os.path.relpath(source.name, folder) for source in listing.sources}
    assert len(names) + listing.notes.total() == sum(path.is_file() for path in folder.rglob("*"))
    return names


def test_the_faults(run, tmp_path):
    chapters = {"01_arrival.txt", "02_changes.txt", "03_home.txt"}
    assert listed(FAULTS / "chapters", {}) == chapters
    assert listed(FAULTS / "novel", {}) >= {"ch1.txt", "ch2.txt", "ch3.txt"}
    done = run(shutil.copytree(FAULTS / "trees", tmp_path / "t"), "-e", "_ROOT_", "--count")
    assert done.stdout == "1\n"
    assert all(name in done.stderr for name in ("#a.mrg#", "a.mrg.old", "MANIFEST"))


@pytest.mark.parametrize(
    "name",
    ["a.mrg~", "a.mrg.bak", "a.mrg.1", "a.mrg.2024-01-02", "a.mrg.~1~", "a copy.mrg", "a (1).mrg"]
    + ["a - Copy.mrg", "Copy of a.mrg", "a_old.mrg", "a.bak.mrg", "backup/a.mrg", "a.mrg.save"]
    + ["a.mrg.bkp", "a.mrg.r12", "a.mrg.v2", "a.mrg,v", "~$a.mrg", "a~.mrg", "a - Kopie.mrg"]
    + ["a_backup_2020.mrg", "Backup of a.mrg", "a-checkpoint.mrg", "_backup_2020/a.mrg"],
)
def test_backups_are_passed_over(tmp_path, name):
    assert listed(tmp_path, {**TREES, name: TREE}) == set(TREES)


def test_names_that_only_look_like_backups_or_paperwork_are_read(tmp_path):
    names = [
        "the old.txt",
        "part (1).txt",
        "part (2).txt",
        "changes.txt",
        "04_license.txt",
        "out.txt",
        "out.txt.fr",
        "license_to_sail.txt",
        "english.txt",
        "old_english.txt",
    ]
    assert listed(tmp_path, dict.fromkeys(names, PROSE)) == set(names)


@pytest.mark.parametrize("corpus", [TREES, CHAPTERS], ids=["trees", "prose"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README.txt", PROSE),
        ("NOTES.md", PROSE),
        ("files.lst", "a.mrg\nb.mrg\n"),
        ("sums", "d41d8cd98f00b204e9800998ecf8427e  a.mrg\n"),
        ("LICENSE-CC-BY", PROSE),
        ("checksums.md5", "MD5 (a.mrg) = d41d8cd98f00b204e9800998ecf8427e\n"),
        ("meta.xml", "<a><b/></a>"),
        ("x.export", NEGRA),
        ("lexicon.tsv", "dog\tNN\nrun\tVB\n"),
        ("gold.txt", "# labels\nfile\tsentence\ttoken\na\t1\t2\n"),
        ("photo.raw", bytes(range(256))),
        ("empty.txt", ""),
    ],
)
def test_one_stray_file_changes_nothing(tmp_path, corpus, name, content):
    assert listed(tmp_path, {**corpus, name: content}) == set(corpus)


@pytest.mark.parametrize(
    "to", ["text", "jsonl", "csv", "trees", "brackets", "conllu", "iob", "html"]
)
def test_our_own_results_are_no_corpus(run, tmp_path, to):
    listed(tmp_path, TREES)
    found = run(tmp_path, "-e", "VP", "--to", to).stdout
    assert listed(tmp_path, {"saved.txt": found, f"saved.{to}": found}) == set(TREES)


@pytest.mark.parametrize("to", ["conllu", "iob"])
def test_results_whose_first_match_comes_late_are_no_corpus(run, tmp_path, to):
    corpus = {"a.mrg": TREE * 1500 + TREE.replace("MD can", "VBZ is")}
    listed(tmp_path, corpus)
    found = run(tmp_path, "-e", "VBZ", "--to", to).stdout
    assert listed(tmp_path, {f"saved.{to}": found}) == set(corpus)


def test_late_results_are_told_from_the_conllu_that_they_came_from(run, tmp_path):
    corpus = {"a.conllu": conllu("Go/VB/0/root") * 1000 + conllu("Can/MD/0/root")}
    listed(tmp_path, corpus)
    found = run(tmp_path, "-e", "MD", "--to", "conllu").stdout
    assert listed(tmp_path, {"saved.conllu": found}) == set(corpus)


def test_a_folder_of_results_that_are_a_corpus_too_is_read(run, tmp_path):
    found = run("--sample", "-e", "VP", "--to", "conllu").stdout
    assert listed(tmp_path, {"a.conllu": found}) == {"a.conllu"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({**CHAPTERS, "example.mrg": TREE}, {*CHAPTERS}),
        ({"novel.txt": PROSE * 100, "example.mrg": TREE}, {"novel.txt"}),
        ({"a.mrg": TREE, "notes.txt": PROSE, "todo.txt": PROSE}, {"a.mrg"}),
        ({"a.mrg": TREE * 100, "how.txt": PROSE, "why.txt": PROSE}, {"a.mrg"}),
        ({"a.mrg": TREE, "raw/a": PROSE, "tokens/a.txt": PROSE}, {"a.mrg"}),
        ({**TREES, "a.mrg.gz": gzip.compress(TREE.encode())}, {*TREES}),
        ({**TREES, "kinds.txt": "a news\nb fiction\n"}, {*TREES}),
        ({**TREES, "notes.txt": "café".encode("utf-16")}, {*TREES}),
        ({"a.tsv": "She\tPRP\n", "notes.txt": PROSE}, {"a.tsv"}),
        ({"1.md": PROSE, "2.md": PROSE, "README.md": PROSE}, {"1.md", "2.md"}),
    ],
)
def test_most_of_the_files_decide(tmp_path, files, expected):
    assert listed(tmp_path, files) == expected


def test_a_few_odd_lines_among_many_texts_are_prose(tmp_path):
    odd = ["(See attached: Plan (draft).doc)(See attached: b.doc)\nBye,\n", "(Laughter)\n"]
    odd += ["- our_plan.doc << File: our_plan.doc >>\n", "________\n", "4471QX\n"]
    texts = {f"{number}.txt": text for number, text in enumerate([PROSE] * 95 + odd)}
    others = {"tree.txt": TREE, "tags.txt": "PRP/She MD/can VB/swim", "long.txt": "12 7 33\n" * 99}
    assert listed(tmp_path, {**texts, **others, "codes.dat": odd[-1]}) == set(texts)
    sources = list_inputs([str(tmp_path)], ReadOptions(), {}).sources
    assert {source.format for source in sources} == {"text"}


def test_a_folder_that_cannot_be_read_is_named_despite_its_notes(tmp_path):
    with pytest.raises(InputError, match=r"a\.export: .*NEGRA"):
        listed(tmp_path, {"a.export": NEGRA, "notes.txt": PROSE})


def test_a_folder_of_xml_is_named_despite_its_notes(tmp_path):
    with pytest.raises(InputError, match=r"a\.xml: .*XML"):
        listed(tmp_path, {"a.xml": "<s><w>Go</w></s>", "notes.txt": PROSE})


def test_numbered_rows_in_numbered_files_are_no_list_of_files(tmp_path):
    files = {"1.txt": "1\tGo\tVB\n2\tnow\tRB\n", "2.txt": "1\tGo\tVB\n"}
    assert listed(tmp_path, files) == set(files)


def test_a_chapter_in_another_encoding_is_not_dropped(tmp_path):
    with pytest.raises(InputError, match=r"ch3\.txt:1: .*--encoding"):
        listed(tmp_path, {**CHAPTERS, "ch3.txt": "Un café.".encode("utf-16")})


def test_a_format_that_is_named_applies_to_all_but_the_strays(tmp_path):
    files = {"a.txt": "x|y z|w", "b.txt": PROSE, "gold.tsv": "file\tsentence\ttoken\n"}
    assert listed(tmp_path, files, format="tokens") == {"a.txt", "b.txt"}
