import json
import random
from pathlib import Path

import pytest
from made_up import plainly_read, rows_of, tree, treebank, written

from vpematch import limits
from vpematch.errors import InputError, LimitError, VpematchError
from vpematch.readers.base import ReadOptions
from vpematch.readers.formats import format_by_content, read_text
from vpematch.stream.shards import ShardStream

INPUTS = Path(__file__).parent / "inputs"
BAD = ["missing-bracket.mrg", "extra-bracket.mrg", "bare-bracket-word.mrg", "latin-1.mrg"]
GOOD = sorted(p.name for p in INPUTS.glob("[!.]*") if p.name not in BAD)
ONE, TWO, THREE = "(S (NP (NN one)) (VP (MD can)))", "(S (NP (NN two)))", "(SQ (NP (NN three)))"


def read(text, **options):
    return read_text(text, ReadOptions("brackets", **options))


def sentences(run, *arguments):
    done = run(*arguments, "-e", "S < NP", "--to", "jsonl")
    assert done.returncode == 0, done.stderr
    return [json.loads(line)["sentence"] for line in done.stdout.splitlines()]


@pytest.mark.parametrize("name", GOOD)
def test_files_as_people_have_them(run, name):
    assert sentences(run, INPUTS / name) == ([1, 3, 4] if name == "failed-parse.mrg" else [1, 2, 3])


@pytest.mark.parametrize("name", BAD)
def test_bad_files_name_their_line(run, name):
    done = run(INPUTS / name, "-e", "S < NP", "--count")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{name}:2:" in done.stderr
    if name == "latin-1.mrg":
        assert "--encoding" in done.stderr
        assert sentences(run, INPUTS / name, "--encoding", "latin-1") == [1, 2, 3]
    else:
        assert sentences(run, INPUTS / name, "--skip-bad") == [1, 3]


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_a_plain_reader(seed):
    rng = random.Random(seed)
    count = rng.choice([1, 30, 3000]) if seed else 6000
    gaps = [" ", "\n  ", "\r\n\t", "  "]
    text = rng.choice(["", " ", "\n"]).join(
        written(tree(rng), rng.choice(gaps)) for _ in range(count)
    )
    shard = read(text)
    assert rows_of(shard) == plainly_read(text)
    assert shard.tree_count == count
    assert list(shard.label.vocabulary) == sorted(set(shard.label.vocabulary))


@pytest.mark.parametrize(
    "text",
    [
        f"{ONE}\r{TWO}\r{THREE}\r",
        f"My trees (second draft)\n=====\n\n{ONE}\n{TWO}\n{THREE}\nThe end :)\n",
        f"1\t{ONE}\n2\t{TWO}\n3\t{THREE}\n",
        f"{ONE}\tone can\n{TWO}\ttwo\n{THREE}\tthree",
        f"# text = :(\n{ONE}\n% (S (NP old))\n{TWO}\n;; c\n// d\n{THREE}\n\x1a",
        f"/~*\n(an aside (nested))\n*~/\n{ONE}\n\ufeff{TWO}\n{THREE}",
        f"<doc id=1>\n   {ONE}\n   {TWO}\n</doc>\n<doc id=2>\n   {THREE}\n</doc>",
        f"{ONE}\n{TWO}\n{THREE}".replace(" ", "\u00a0"),
        f"{ONE}\n{TWO}\n{THREE}".replace("(", "( ").replace(")", " )"),
        f"{ONE}\n{TWO}\n{THREE}".replace(" (", "\n("),
        f"# unindented\n{ONE}\n# next\n{TWO}\n{THREE}".replace(" (", "\n(").replace(")", "\n)"),
    ],
)
def test_layout_and_comments_change_nothing(text):
    assert rows_of(read(text)) == plainly_read(ONE + TWO + THREE)
    assert format_by_content(text) == "brackets"


@pytest.mark.parametrize(
    ("lines", "line", "sizes"),
    [
        ([TWO, TWO[:-1], TWO, TWO + ")", TWO], 2, [4, 0, 4, 0, 4]),
        ([TWO, THREE[:-1], TWO, TWO], 2, [4, 0, 4, 4]),
        ([TWO, "(S (-LRB- () (NN a) (-RRB- )))", TWO], 2, [4, 0, 4]),
        ([TWO, TWO, "(S (NP (NN cut"], 3, [4, 4, 0]),
        (["(S (NP (NN a))))", "  (VP (VB b)))", TWO], 1, [0, 4]),
        (["", "# note", f"{TWO} stray {TWO}", TWO], 3, [0, 4]),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_bad_tree_is_named_or_skipped_alone(lines, line, sizes, line_end):
    with pytest.raises(InputError, match=f"<text>:{line}:"):
        read(line_end.join(lines))
    shard = read(line_end.join(lines), skip_bad=True)
    assert (shard.tree_start[1:] - shard.tree_start[:-1]).tolist() == sizes
    assert sum(shard.notes.values()) == sizes.count(0)


def test_failed_parses_keep_their_place():
    shard = read(f"()\n(())\n{TWO}\n(ROOT ())")
    assert shard.tree_start.tolist() == [0, 0, 0, 4, 4]
    assert rows_of(shard) == plainly_read(TWO)


def test_one_lost_or_added_bracket_is_never_missed():
    rng = random.Random(0)
    text = treebank(0, 4)
    for _ in range(300):
        place = rng.choice(
            [n for n, letter in enumerate(text) if letter in "()" and text[n - 1] != "\n"]
        )
        damaged = text[:place] + rng.choice(["", text[place] * 2]) + text[place + 1 :]
        with pytest.raises(InputError, match=f":{text.count(chr(10), 0, place) + 1}:"):
            read(damaged)


def test_any_jumble_gives_trees_or_our_own_error():
    rng = random.Random(0)
    pieces = [*"((())) \n\r\t#%a\u00a0\ufeff\x1c\\", "(S ", "/*", "*/", "-LRB-", "\ud800"]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randrange(14)))
        try:
            shard = read(text, skip_bad=rng.random() < 0.5)
        except VpematchError:
            continue
        roots = [n for n, parent in enumerate(shard.parent.tolist()) if parent < 0]
        assert sorted(set(shard.tree_start.tolist())) == [*roots, len(shard)], repr(text)
        assert shard.end.take(roots).tolist() == [*roots, len(shard)][1:], repr(text)


def test_deep_and_wide_trees():
    for text in ("(A " * 3000 + "b" + ")" * 3000, "(A " + "(B c) " * 70_000 + ")"):
        assert rows_of(read(text)) == plainly_read(text)
    depth = limits.TREE_DEPTH + 1
    with pytest.raises(LimitError, match="<text>: .*nested"):
        read("(A " * depth + "b" + ")" * depth)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(S She can .)", "brackets"),
        ("(S VP (foo NP))", "brackets"),
        pytest.param("(S " + "(X w) " * 9000 + ")", "brackets", id="wide"),
        ("# constituency = (S (VP (VB Go)))\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n", "conllu"),
        ("(See the note (below) for more.) Nobody has, and nobody will. " * 2, "text"),
        ("(a) First we read. (b) Then we write (slowly)", "text"),
        ("Use and/or, or I/O, but not both.", "text"),
        ("She/PRP can/MD ./.", "tagged"),
        ("She_PRP can_MD ._.", "tagged"),
        ("She PRP B-NP\ncan MD B-VP\n. . O\n", "iob"),
        ("# text = Go\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n", "conllu"),
    ],
)
def test_format_by_content(text, expected):
    assert format_by_content(text) == expected


@pytest.mark.parametrize("name", ["masc-train", "craft", "wsj"])
def test_sentence_lengths_are_those_of_the_token_files(data, name):
    lengths = [
        max(int(length), 1)
        for shard in ShardStream([data / name / "trees"], cache=False).shards()
        for length in shard.tree_word_start[1:] - shard.tree_word_start[:-1]
    ]
    files = sorted((data / name / "tokens").iterdir())
    lines = [line for file in files for line in file.read_text("utf-8").split("\n")[:-1]]
    assert lengths == [len(line.split(" ")) for line in lines]
