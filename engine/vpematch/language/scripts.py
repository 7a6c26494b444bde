"""Tsurgeon's script files and Tregex's macro files, as they stand."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from vpematch import limits
from vpematch.errors import PatternError
from vpematch.language import patterns as p
from vpematch.language import syntax as s
from vpematch.language.assemble import Assembler
from vpematch.language.diagnostics import Diagnostics
from vpematch.language.edit_parser import parse_edits
from vpematch.language.edits import NewLabel
from vpematch.language.parser import parse_pattern
from vpematch.language.program import Program
from vpematch.language.source import Located, Source, error_at, line_of
from vpematch.language.substitution import substituted

LAYOUT = "a rule is a pattern, one blank line, and then its operations, one a line"
Macros = Sequence[NewLabel]


def read_script(path: Path, encoding: str) -> Source:
    """Tsurgeon reads a script in the trees' encoding, but most editors save it as UTF-8."""
    try:
        with path.open("rb") as stream:
            content = stream.read(4 * limits.PATTERN_CHARACTERS + 4)
    except OSError as error:
        raise PatternError(f"{path}: {error.strerror}") from None
    for own in ("utf-8", encoding):
        with suppress(UnicodeError, LookupError):
            if "\0" not in (text := content.decode(own)):
                return Source.typed(str(path), text.removeprefix("\ufeff"))
    raise PatternError(f"{path}: not UTF-8; save it as UTF-8, or name its --encoding")


def macros_in(source: Source) -> Macros:
    macros = []
    for line in _lines(source):
        if line.strip() and not line.lstrip().startswith("#"):
            name, tab, text = line.strip().partition("\t")
            if not tab:
                raise error_at(line, "a macro is a name, a tab, and the text that replaces it")
            # Names in braces mean nothing here.
            macros.append(NewLabel(re.sub(r"([=%])\{", r"\1\\{", text), line.rewritten(name)))
    return macros


def script_program(source: Source, macros: Macros = ()) -> Program:
    """Each rule is called by its file and line."""
    source.check_length()
    found, rules = Diagnostics(), []
    for pattern, operations in _rules(_without_comments(source), found):
        lines: list[s.Statement] = []
        with found:
            lines.append(s.PatternLine("match", _pattern(pattern, macros)))
        for line in operations:
            with found:
                lines.append(s.EditLine(line.rewritten("edit"), parse_edits(line)))
        name = f"{source.file}:{line_of(pattern[0])[1]}"
        rules.append(s.RuleBlock(pattern[0].rewritten(name), lines=tuple(lines)))
    found.check()
    program = Assembler(list(rules), found, {}, is_script=True).program(source.file, None)
    found.check()
    return program


def _without_comments(source: Source) -> Source:
    """A line with only a comment is not blank, so it keeps a NUL."""
    text = re.sub(r"(?m)^[^\S\n]*%.*", "\0", source.text)
    return source._replace(text=re.sub(r"(?<!\\)%.*", "", text).replace("\\%", "%"))


def _lines(source: Source) -> Iterator[Located]:
    for line in re.finditer(r"(?m)^.*", source.text):
        yield Located.at(line[0], source, line.start())


def _rules(source: Source, found: Diagnostics) -> Iterator[tuple[list[Located], list[Located]]]:
    """The lines of each rule's pattern, and those of its operations."""
    pattern: list[Located] = []
    operations: list[Located] | None = None
    for line in [*(own for own in _lines(source) if own != "\0"), *[Located("")] * 2]:
        if line.strip():
            (pattern if operations is None else operations).append(line)
        elif operations:
            yield pattern, operations
            pattern, operations = [], None
        elif operations is not None:
            found.add(error_at(pattern[0], "this pattern has no operations", LAYOUT))
            return
        elif pattern:
            operations = []


def _pattern(lines: list[Located], macros: Macros) -> p.Node:
    source, start = lines[0].source, lines[0].offset
    text = source.text[start : lines[-1].offset + len(lines[-1])].replace("\0", "")
    # A list of labels may be broken at a bar. With a space there, it would be two patterns.
    text = re.sub(r"(?<=\S\|)\n+(?=\S)|(?<=\S)\n+(?=\|\S)", "", text)
    for macro in macros:
        text = substituted(macro, text)
        if len(text) > (limit := limits.PATTERN_CHARACTERS):
            raise error_at(lines[0], f"its macros expand past the limit of {limit:,} characters")
    above = "\n" * (source.line_at(start) - 1)
    try:
        return parse_pattern(Source(source.file, above + text))
    except PatternError:
        # Tsurgeon joins the lines with nothing between, so a regex or a list may run over several.
        with suppress(PatternError):
            return parse_pattern(Source(source.file, above + text.replace("\n", "")))
        raise
