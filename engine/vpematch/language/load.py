"""Loading packs, pattern files, single patterns and expressions."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vpematch import limits
from vpematch.errors import PatternError
from vpematch.language import syntax as s
from vpematch.language.assemble import Assembler, every
from vpematch.language.diagnostics import Diagnostics
from vpematch.language.editions import edition_of, editions, in_edition
from vpematch.language.imports import Expansion, locate, read_source
from vpematch.language.program import Program
from vpematch.language.signatures import SUPPLIED
from vpematch.language.source import Located, Source, error_at, suggest
from vpematch.resources import PATTERNS, is_bundled

PACK_FILE = "pack.vpm"
Kinds = Mapping[str, str]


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
        files = [each for each in files if edition_of(each) in (edition_of(path), max(editions()))]
        packs = {each.parent for each in files if each.name == PACK_FILE}
        if not files:
            raise PatternError(f"{spec}: this folder has no .vpm files")
        return [each for each in files if each.name == PACK_FILE or each.parent not in packs]
    for folder in editions().values():
        if (folder / spec).is_file():
            return [folder / spec]
    hint = suggest(spec, bundled, f"name a .vpm file, a folder, or one of {', '.join(bundled)}")
    raise PatternError(f"{spec}: there is no such pack or pattern file; {hint}")


def load_file(path: Path | str) -> Program:
    origin = _Origin.of(path := Path(path))
    if not (path.is_absolute() and is_bundled(path)):
        return _load(origin)
    from vpematch.language.kept import kept

    return kept(path, partial(_load, origin))


def load_text(text: str, name: str = "", folder: Path | None = None) -> Program:
    """`folder` is where its imports are looked for, before the bundled files."""
    return _load(_Origin(Source.typed(name, text), name, None, folder))


def load_pattern(text: str) -> Program:
    from vpematch.language.parser import parse_pattern

    source = Source.typed("", text)
    name, found = Located.at("pattern", source, 0), Diagnostics()
    rule = s.RuleBlock(name, lines=(s.PatternLine("match", parse_pattern(source)),))
    program = Assembler([rule], found, {}).program("pattern", None)
    found.check()
    return program


class _Origin(NamedTuple):
    """A stage's text, and where it is from."""

    source: Source
    name: str
    path: Path | None
    folder: Path | None

    @classmethod
    def of(cls, path: Path) -> "_Origin":
        name = path.resolve().parent.name if path.name == PACK_FILE else path.stem
        return cls(read_source(path), name, path, path.parent)


def _load(origin: _Origin) -> Program:
    """With today's bundled files or, if it loads only with an earlier release's, with those.

    So a user's file outlasts a bundled file or name that goes, and a new name that meets its own.
    """
    own, errors = edition_of(origin.folder), []
    for edition in [own] if own else editions():
        try:
            return _load_with(origin, edition)
        except PatternError as error:
            errors.append(error)
            if ".vpm" not in origin.source.text.lower():  # It names no other file.
                break
    raise errors[0]


def _load_with(origin: _Origin, edition: int) -> Program:
    if origin.path and (path := in_edition(origin.path, edition)) != origin.path:
        origin = _Origin.of(path)
    folder, found = origin.folder and in_edition(origin.folder, edition), Diagnostics()
    program = _stage(origin._replace(folder=folder), editions()[edition], found, None, {})
    found.check()
    reloaded = partial(_load_with, origin) if any(map(edition_of, program.files)) else None
    return replace(program, edition=edition, reloaded=reloaded)


def _stage(
    origin: _Origin, bundled: Path, found: Diagnostics, parent: Program | None, inherited: Kinds
) -> Program:
    """A stage and its later ones. It is whole only if no errors were noted."""
    source, name, path, folder = origin
    own = Expansion(source, folder, bundled, found)
    assembler = Assembler(own.statements, found, inherited, own.needed)
    for need in every(own.statements, s.NamesLine, "needs") if parent else ():
        found.add(error_at(need.keyword, "`needs` belongs in a pack's first stage"))
    files = own.files | ({path.resolve()} if path else set())
    program = replace(assembler.program(name, path), parent=parent, files=tuple(sorted(files)))
    program = replace(program, text=source.text, folder=folder)
    given = {**SUPPLIED, **program.kinds, **assembler.given}
    for line in every(own.statements, s.FileLine, "then"):
        with found:
            _check_room(program, line.path)
            before, later = len(found.found), _Origin.of(locate(line.path, folder, bundled))
            stage = _stage(later, bundled, found, program, given)
            is_excused = len(found.found) > before or found.excuses_all
            if not (stage.candidates or stage.group or is_excused):
                raise error_at(line.path, "a later stage needs a `candidates` or a `group` line")
            given = {**stage.kinds, **given}
            ahead = program.candidates.reach if program.candidates else 0
            program = replace(
                program,
                stages=(*program.stages, stage),
                lead=max(program.lead, ahead + stage.lead),
                kinds={**program.kinds, **stage.kinds},
                files=tuple(sorted({*program.files, *stage.files})),
            )
    return program


def _check_room(parent: Program, name: str) -> None:
    depth, above = 0, parent
    while above.parent:
        depth, above = depth + 1, above.parent
    if depth >= limits.STAGE_NESTING or len(parent.stages) >= limits.STAGES:
        problem = f"past the limit of {limits.STAGES} stages, {limits.STAGE_NESTING} deep"
        raise error_at(name, problem, "does a stage name itself?")
