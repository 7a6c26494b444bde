"""The syntax tree as written: printing it, its spans and comments, and all of a file's errors."""

import json
import random
import re
from pathlib import Path

import pytest

import vpematch
from vpematch.errors import PatternError
from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.load import load_text
from vpematch.language.parser import keywords, parse_file, parse_pattern
from vpematch.language.printer import labelled, printed
from vpematch.language.source import Source
from vpematch.resources import PATTERNS

# <x> stands for any of the forms of x. The first form of each is one that ends the recursion.
FORMS = {
    "file": ["<line>", "<line>\n<file>", "# over\n<line> # after\n\n<file>"],
    "line": [
        *("candidates c", "needs a", "tally a , b", 'import "a\\"b.vpm"', 'then "x.vpm"'),
        *("words w = { <word> <word> }", 'words w from "w.txt"', "set a = 1.50", 'set a="b"'),
        *("let m = <pattern>", "let m = { <choice> }", "verdict <value>", "gold <field>,<field>"),
        *('rule r "a \\\\ b" <own>\n<own>', "rule r # why\n<own>\n # inside\n<own> # end"),
    ],
    "own": [
        *("view bare", "match <pattern>", "tree <template>", "where <value>", "emit <field>"),
        *("yes ( (S (# #) a))", "match A # first\n <item> # second\n <item>"),
        *("edit <edits>", "edit <edits> # why", "edit set <one>.feat.Case = <value>"),
        *("yes (A b) -> (A (B b))", 'yes """1 a\n# b\n""" -> """\n1 b"""'),
    ],
    "edits": ["delete a no", "<edit>", "<edit>", "[<edit>] [<edit>]"],
    "edit": [
        *("excise a b", "relabel a <label>", "insert <new> <place>", "moveprune a <place>"),
        *("replace a <new> (B)", "replace a 7", "createSubtree N=n a b", "adjoinF (A <new> @) a"),
        *("if exists a <edits>", "if not exists rule <edits>"),
    ],
    "label": ["NP-1", "//", "/PRP$/", "|a\\|#|", "/\\/\\\\/", "/[a-z]+(\\d)/$1={b}%{v}/"],
    "new": ["(N)", "(NP\\=1=n <new> a:b [ =)", "( (a) <new>)", "(# #)", "(A@ a\\@ \\()"],
    "place": ["$+ a", "$-a", ">0 a", ">-2 a"],
    "field": ["a", "<value>", "n=<value>"],
    "word": ["up", "%w", '"%w"', '"a b"', '"#"', '"{"', "n't", 'a"', '"\\""', "a\\b"],
    "template": ["(A)", "(VP=v ... <template> /a/ _ %w)"],
    "pattern": ["<node>", "<target> <either>", "<target> <either>", "<target> <item> | <pattern>"],
    "target": ["<node>", "<node>", "(<pattern>)"],
    "node": ["A", "<test>", "!@<test>", "<test>=x", "=x", "!@~x=y", "/(a)/#1%v=z"],
    "test": ["B|A", '"PRP$"|NN', "-NONE-", "*T*", "/^a\\//", "__", "_ROOT_", "%m", "%lemma(be)"],
    "either": ["<item>", "<item> <item>", "<item> & <item> | <either>"],
    "item": [
        *(
            "< A",
            "<relation> <target>",
            "<relation> <target>",
            "!![<either>]",
            "!< A",
            "?[<either>]",
        ),
        *("[<either>]", "(<either>)", "<+(!@VP) <target>", ".+/a/ <target>"),
        *("<... { <target> ; <target> }", ".{ <choice> }", "<{ <choice> skipping <atom> }"),
    ],
    "relation": ["<", "<,", "<- 2", ">`", "$..", ",,2", ":", "==", "<<#", "<=", "$", ".", "<<<-1"],
    "choice": ["<piece>", "<piece> <piece>", "<piece> <piece> | <choice>"],
    "piece": [
        *("<atom>", "<atom>", "<piece>*", "<atom>+?", "<piece>{2}", "<piece>{,3}?", "<atom>{0,1}"),
        *("<piece>{1,}", "<piece> upto 1 word", "<piece>=n"),
    ],
    "atom": [
        *("_", "$", "@NP|PP", '","', "/a/", "%m", "%tag(/N/)", "[skipping]", "[*T*]"),
        *("[<pattern>]", "( <choice> )", "(?= <choice> )", "(?! <choice> )", "!<atom>"),
    ],
    "value": ["<sum>", "<sum> if <sum> else <value>", "<truth>", "<truth> or <truth>"],
    "truth": [
        *("a", "not <truth>", "<truth> and <truth>", "<sum> <= <sum>", "<sum> == <sum>"),
        *("<sum> ~ /a/", "<sum> in %w", "<sum> not in { <word> <word> }"),
    ],
    "sum": ["<one>", "<sum> - <sum>", "<sum> + <sum>", "<sum> * <sum>", "<sum> / <sum>", "- <one>"],
    "one": [
        *("x", "2", "0.00001", "12345678901234567890", '"a\\"b"', "%a", "(<value>)", "(<value>)"),
        *("<one>.width", "<one>[<value>]", "lower(<value>)", "min(<value>, <value>)"),
    ],
}


def made_up(rng, form="file", depth=0):
    text = rng.choice(FORMS[form]) if depth < 9 else FORMS[form][0]
    return re.sub(r"<(\w+)>", lambda found: made_up(rng, found[1], depth + 1), text)


def parsed(text):
    statements, errors = parse_file(Source("a.vpm", text))
    assert not errors, text
    return statements


def assert_prints_back(text):
    tree = parsed(text)
    assert parsed(printed(tree)) == tree, text


def test_made_up_files_print_to_text_that_parses_to_the_same_tree():
    rng = random.Random(1)
    for _ in range(600):
        assert_prints_back(made_up(rng))


def test_so_do_the_bundled_and_stored_files():
    files = [*PATTERNS.rglob("*.vpm"), *(Path(__file__).parent / "stored").rglob("*.vpm")]
    assert len(files) > 15
    for path in files:
        assert_prints_back(path.read_text("utf-8"))


def test_so_do_the_tregex_cases(data):
    suite = map(json.loads, (data / "tregex/suite.jsonl").read_text("utf-8").splitlines())
    header, *rows = (data / "tregex/differential.tsv").read_text("utf-8").splitlines()
    patterns = [case["pattern"] for case in suite if "error" not in case]
    patterns += [row.split("\t")[header.split("\t").index("pattern")] for row in rows]
    assert len(patterns) > 1_400
    for pattern in patterns:
        tree = parse_pattern(Source("", pattern))
        assert parse_pattern(Source("", printed(tree))) == tree, pattern


def test_canonical_text():
    text = """# Two rules.
        words w={up  "a b"}
        # The first.
        rule   a "A"  # why
        match ((VP)<MD&(<<,  NP|"PRP$")).{ [RB]{0,1} (_)=x }   where (width>1)and(not(lemma(x)in%w))
        rule b tree ( VP  ( MD _ ) ... ) yes ( VP ( MD can ) )
        candidates b"""
    assert printed(parsed(text)).splitlines() == [
        "# Two rules.",
        'words w = { up "a b" }',
        "",
        "# The first.",
        'rule a "A"  # why',
        '  match VP < MD <<, NP|"PRP$" .{ RB? _=x }',
        "  where width > 1 and not x.lemma in %w",
        "",
        "rule b",
        "  tree (VP (MD _) ...)",
        "  yes (VP (MD can))",
        "",
        "candidates b",
    ]


@pytest.mark.parametrize("label", ["NP", "PRP$", ",", "1987", '"', "a|b", "\\", "__", "#", "{"])
def test_a_rule_that_code_builds_finds_its_label(label):
    pattern = labelled("A").but(constraint=p.Relation("<1", labelled(label)))
    text = printed([s.RuleBlock("mine", lines=(s.PatternLine("match", pattern),))])
    assert vpematch.Corpus(f"(S (A other) (A {label}))").run(text).count() == 1


def test_terms_know_where_they_were_written():
    text = "\nrule a # why\n match (VP < MD) !<< (NP <: x)\n emit n = (1 + 2) * min(a, b)"
    rule, line = parsed(f"{text}\n\ncandidates a")
    spans = {term.span.text for term in rule.walk() if term.span}
    assert {"# why", "match (VP < MD) !<< (NP <: x)", "!<< (NP <: x)", "NP <: x", "MD"} <= spans
    assert {"n = (1 + 2) * min(a, b)", "(1 + 2) * min(a, b)", "1 + 2", "min(a, b)"} <= spans
    assert (rule.span.start, rule.span.text[-5:], line.span.text) == (1, "a, b)", "candidates a")


def test_the_keywords_come_from_the_grammar():
    assert set(keywords("rule_line")) == {
        "match",
        "tree",
        "view",
        "where",
        "emit",
        "replace",
        "edit",
        "yes",
        "no",
    }
    manual = (Path(__file__).parents[1] / "docs").glob("*.md")
    described = set(re.findall(r"`(\w+) ", "".join(page.read_text("utf-8") for page in manual)))
    assert {"import", "needs", "then"} <= set(keywords()) <= described


def places(text):
    with pytest.raises(PatternError) as raised:
        load_text(text, "a.vpm")
    found = raised.value.diagnostics
    assert all(f"a.vpm:{each.line}:{each.column}: " in str(raised.value) for each in found)
    return [(each.line, each.column) for each in found]


@pytest.mark.parametrize(
    "marked",
    [
        "rule a\n match VP < (MD§\nrule b\n match §/(/ < §%nope\n view §flat\n emit x.§lema",
        "rule a\n  match VP <§\nrule b\n  match %a §<0 B\n  §emitt word\n  emit §wrod, §tga",
        "rule a\n match VP\n yes (VP (VB go)§\nwords w = { a b§\nrule b match %w < §%x",
        "rule a match VP\ncandidates a\nverdict §b and §c or a\nfeature §d\n§fature e\nset x = §y",
        "rule a match §%nope\nrule b match %a\nrule c match A where b\nrule §c match B",
        "let a = %b\nlet b = VP < §%a\nrule c match %a\nrule §d",
        'import §"nowhere.vpm"\nrule a match %elsewhere < §/[/',
        "§Rule a\n  match VP\nrule b\n  match %a < §%c",
        "rule a\n  §mtach VP=v\n  emit v.word\nrule b\n  match %a",
        "rule a match VP=v\n§candidate a\nverdict a\nrule b match =v < §/(/",
        "rule a match §/(/=v\ncandidates a\nrule b match =v\nreport v.word, §nothing(v)",
        "§match VP\nemit word\nlet m = A\n§where a\nrule b match A .{ _§{3,1} _ §upto 999 words }",
    ],
)
def test_every_error_is_reported_and_none_that_only_follows_from_another(marked):
    lines = enumerate(marked.split("\n"), 1)
    expected = [
        (number, found.start() - earlier + 1)
        for number, line in lines
        for earlier, found in enumerate(re.finditer("§", line))
    ]
    assert places(marked.replace("§", "")) == expected


def test_check_reports_the_errors_of_imports_and_later_stages_once_each(tmp_path, run):
    (tmp_path / "shared.vpm").write_text("let m = A <\n")
    (tmp_path / "later.vpm").write_text('import "shared.vpm"\nrule c match %x\ncandidates c\n')
    text = 'import "shared.vpm"\nrule a match A\ncandidates a\nset = 1\nthen "later.vpm"\n'
    (tmp_path / "pack.vpm").write_text(text)
    done = run("check", "pack.vpm", cwd=tmp_path)
    assert done.returncode == 2
    found = re.findall(r"(\w+\.vpm:\d+:\d+):", done.stderr)
    assert sorted(found) == ["later.vpm:2:14", "pack.vpm:4:5", "shared.vpm:1:12"]


def test_a_file_of_nothing_but_errors_is_given_up():
    assert len(places("rule a match <\n" * 20_000)) == 50
    assert len(places("".join(f"rule r{n} match %x\n" for n in range(200)))) == 50


@pytest.mark.parametrize(
    "line", ["tree " + "(A " * 119 + ")" * 119, "match A .{" + "!" * 110 + "B}"]
)
def test_a_shorthand_that_stands_for_too_many_levels_is_refused(line):
    with pytest.raises(PatternError, match="past the limit of 120 levels"):
        load_text(f"rule a {line}")


def test_garbled_files_give_only_our_own_errors():
    rng, refused = random.Random(4), 0
    for _ in range(400):
        pieces = re.split(r"(\s+)", made_up(rng))
        pieces[rng.randrange(len(pieces))] = rng.choice(["", "(", "\nrule ", "{", '"', "\n#", "é"])
        try:
            load_text("".join(pieces))
        except PatternError as error:
            refused += all(each.line for each in error.diagnostics)
    assert refused > 300


def test_a_value_without_a_name_keeps_the_name_that_it_had_in_format_1():
    names = [
        *("x.lemma", "x[-1].tag", "(0 - width) * 2", "(1 + (width * 2)) > 1e+06", "x ~ /a/"),
        *('not (word in "a" "b c")', "word in %w", "1 if (x and x and (not x)) else (2 - 1)"),
        "min(width, (1 + 0.5))",
    ]
    written = """lemma(x), x[-1].tag, -width*2, 1+width*2>1000000, x~/a/, word not in {a "b c"},
        word in %w, 1 if x and x and not x else 2-1, min(width, 1+0.50)"""
    program = load_text(f"words w = {{ a }} rule a match A=x emit {written}")
    assert list(program.rules["a"].emits) == names
