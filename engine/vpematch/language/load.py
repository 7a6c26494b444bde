"""Loading packs, pattern files, single patterns and expressions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from vpematch import limits
from vpematch.errors import PatternError
from vpematch.language.assemble import Assembler, every, names_in
from vpematch.language.expressions import Expression
from vpematch.language.imports import locate, read_source, statements_of
from vpematch.language.parser import parse
from vpematch.language.patterns import Query
from vpematch.language.program import Program
from vpematch.language.signatures import NODE, SUPPLIED
from vpematch.language.source import Located, Source, error_at, suggest
from vpematch.language.statements import Statement
from vpematch.resources import PATTERNS

PACK_FILE = "pack.vpm"


def bundled_packs() -> list[Path]:
    # Ellipsis comes before particles, as in the manual.
    return sorted(PATTERNS.glob(f"*/{PACK_FILE}"), reverse=True)


def find_packs(spec: str) -> list[Path]:
    """The files meant by a bundled pack's name, a file, a pack's folder or any other folder."""
    bundled = {path.parent.name: path for path in bundled_packs()}
    path = Path(spec)
    if path.is_file():
        return [path]
    if (path / PACK_FILE).is_file():
        return [path / PACK_FILE]
    if spec in bundled:
        return [bundled[spec]]
    if path.is_dir():
        found = (each for each in path.rglob("*") if each.suffix.lower() == ".vpm")
        files = sorted(each for each in found if each.is_file() and each.name[0] != ".")
        packs = {each.parent for each in files if each.name == PACK_FILE}
        if not files:
            raise PatternError(f"{spec}: this folder has no .vpm files")
        return [each for each in files if each.name == PACK_FILE or each.parent not in packs]
    if (PATTERNS / spec).is_file():
        return [PATTERNS / spec]
    hint = suggest(spec, bundled, f"name a .vpm file, a folder, or one of {', '.join(bundled)}")
    raise PatternError(f"{spec}: there is no such pack or pattern file; {hint}")


def load_file(path: Path | str) -> Program:
    return _load_stage(Path(path), {}, 0)


def load_text(text: str, name: str = "", folder: Path | None = None) -> Program:
    """`folder` is where its imports are looked for, before the bundled files."""
    return _program(_source(name, text), name, None, folder, {}, 0)


def load_pattern(text: str) -> Program:
    source = _source("", text)
    name = Located.at("pattern", source, 0)
    match = Statement("match", name, parse(source, "lone_pattern"))
    return Assembler([Statement("rule", name, ("", [match]))], {}).program("pattern", None, ())


def load_expression(
    text: str, names: Iterable[str] = (), program: Program | None = None
) -> Expression:
    """`names` are captures. With a program, its captures, rules and reports can be named too.

    Reports, `score` and `accepted` are left as names, whose columns `evaluate` must be given.
    """
    values = dict.fromkeys(names, NODE)
    rules = program.rules if program else {}
    if program and program.candidates:
        values |= {**SUPPLIED, **program.kinds, **names_in(program.candidates.query.pattern)}
    elif rules:
        named = [names_in(rule.query.pattern) for rule in rules.values()]
        # A capture that a rule lacks is just unbound, but every rule must give a variable.
        values |= {
            n: k for own in named for n, k in own.items() if k == NODE or all(n in o for o in named)
        }
    bare = Assembler([], {}).scope(values)

    def query(name: str) -> Query:
        rule = rules.get(name.removeprefix("%"))
        return rule.query if rule else bare.query(name)

    scope = bare._replace(rules=rules, query=query)
    return scope.column(parse(_source("expression", text), "lone_expression"))[0]


def _source(name: str, text: str) -> Source:
    return Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))


def _load_stage(path: Path, inherited: Mapping[str, str], depth: int) -> Program:
    name = path.resolve().parent.name if path.name == PACK_FILE else path.stem
    return _program(read_source(path), name, path, path.parent, inherited, depth)


def _program(
    source: Source,
    name: str,
    path: Path | None,
    folder: Path | None,
    inherited: Mapping[str, str],
    depth: int,
) -> Program:
    files = {path.resolve()} if path else set()
    assembler = Assembler(statements_of(source, folder, files), inherited)
    for line in every(assembler.statements, "needs") if depth else ():
        raise error_at(line.name, "`needs` belongs in a pack's first stage")
    given = {**SUPPLIED, **assembler.reported_kinds(), **assembler.given}
    stages: list[Program] = []
    for line in every(assembler.statements, "then"):
        if depth >= limits.STAGE_NESTING or len(stages) >= limits.STAGES:
            problem = f"past the limit of {limits.STAGES} stages, {limits.STAGE_NESTING} deep"
            raise error_at(line.name, problem, "does a stage name itself?")
        stage = _load_stage(locate(line.name, folder), given, depth + 1)
        if not (stage.candidates or stage.group):
            raise error_at(line.name, "a later stage needs a `candidates` or a `group` line")
        stages.append(stage)
        given = {**stage.kinds, **given}
        files.update(stage.files)
    return replace(assembler.program(name, path, tuple(stages)), files=tuple(sorted(files)))
