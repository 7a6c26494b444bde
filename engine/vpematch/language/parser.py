"""Text to syntax trees, through the Lark grammar. A syntax error costs only its own line."""

import re
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import cast

from lark import Lark, Token, Transformer, UnexpectedInput

from vpematch import limits
from vpematch.corpus.features import LISTS
from vpematch.errors import Diagnostic, PatternError
from vpematch.language import syntax as s
from vpematch.language.builder import Builder
from vpematch.language.diagnostics import MOST_ERRORS
from vpematch.language.expressions import Expression
from vpematch.language.hints import likely_keyword, syntax_error
from vpematch.language.lalr import lalr_parser
from vpematch.language.patterns import Node
from vpematch.language.signatures import WORD_STRINGS
from vpematch.language.source import TOO_DEEP, Located, Source, Span
from vpematch.language.term import Term
from vpematch.resources import GRAMMARS

YIELDING_TESTS = (*LISTS, "multiword")
"""In a file that defines one of these names, `%misc(A)` is the file's own `%misc`, and then A."""

_reading: ContextVar["_Reading"] = ContextVar("reading")
"""Lark's callbacks are fixed when the parser is made, and this is how they know their place."""


def parse_pattern(source: Source) -> Node:
    return cast(Node, _Reading(source, "pattern").run())


def parse_expression(source: Source) -> Expression:
    return cast(Expression, _Reading(source, "expression").run())


def parse_fields(source: Source) -> tuple[s.Field, ...]:
    return cast(tuple[s.Field, ...], _Reading(source, "fields").run())


@lru_cache(maxsize=32)  # The stages of a pack import the same files.
def parse_file(source: Source) -> tuple[tuple[s.Statement, ...], tuple[Diagnostic, ...]]:
    """Its statements, with `Unreadable` ones where it has syntax errors, and those errors.

    >>> statements, errors = parse_file(Source("a.vpm", "rule modal match MD"))
    >>> statements[0].name, errors
    ('modal', ())
    """
    lines: list[s.Statement] = []
    errors: list[Diagnostic] = []
    start = 0
    while start < len(source.text) and len(errors) < MOST_ERRORS:
        reading = _Reading(source, "file", start)
        start = len(source.text)
        try:
            reading.run()
        except PatternError as error:
            errors += error.diagnostics
            start = reading.skip()
        lines += reading.with_comments()
    return _in_rules(lines, errors), tuple(errors)


@cache
def keywords(kind: str = "") -> tuple[str, ...]:
    """The words that start a line or, with `rule_line`, a line of a rule. The grammar has them."""
    if not kind:
        return keywords("statement") + keywords("rule_line")
    parser = _parser("file")
    first = (rule.expansion[0].name for rule in parser.rules if rule.origin.name == kind)
    regexes = (parser.get_terminal(name).pattern.value for name in dict.fromkeys(first))
    return tuple(word for regex in regexes for word in re.findall(r"(?<!\\)\b\w+", regex))


def _in_rules(lines: list[s.Statement], errors: list[Diagnostic]) -> tuple[s.Statement, ...]:
    """Each rule gets its own lines, and the comments among them."""
    blocks: list[list[s.Statement]] = []
    comments: list[s.Statement] = []
    for line in lines:
        opener = blocks[-1][0] if blocks else None
        keyword = getattr(line, "keyword", None)
        is_own = keyword in keywords("rule_line") or (keyword == "" and opener is not None)
        if isinstance(line, s.Comment):
            is_in_rule = line.trailing and isinstance(opener, s.RuleBlock)
            (blocks[-1] if is_in_rule else comments).append(line)
            continue
        if is_own and isinstance(opener, s.RuleBlock):
            blocks[-1] += [*comments, line]
        elif not is_own or isinstance(line, s.Unreadable):
            blocks += [[each] for each in (*comments, line)]
        elif not isinstance(opener, s.Unreadable) and line.span:
            error = line.span.source.error(
                line.span.start, f"`{keyword}` belongs to a rule", "add `rule NAME` above it"
            )
            errors += error.diagnostics
            blocks.append([s.Unreadable("rule", line.span.text)])
        comments = []
    statements = []
    for first, *own in blocks:
        if own and first.span and own[-1].span:
            span = first.span._replace(end=own[-1].span.end)
            first = first.but(lines=tuple(own)).at(span)
        statements.append(first)
    return (*statements, *comments)


class _Reading:
    """One run of the parser, from `start` to the end of the text or to the first error."""

    def __init__(self, source: Source, goal: str, start: int = 0) -> None:
        source.check_length()
        self.source, self.goal, self.start = source, goal, start
        defined = re.findall(r"(?m)^[ \t]*(?:words|let|rule)\s+(\w+)", source.text)
        parser = _parser(goal, *(name for name in YIELDING_TESTS if name in defined))
        self.parser = parser.parse_interactive(source.text[start:])
        self.stack = self.parser.parser_state.value_stack
        self.starts: list[int] = []
        """Where each symbol on the parser's stack starts."""
        self.end = self.line_start = self.fault = start
        """Where the last token ended, the unfinished line starts, and the error lies."""
        self.lines: list[s.Statement] = []
        self.comments: list[Span] = []

    def run(self) -> object:
        _reading.set(self)
        try:
            lexer, state = self.parser.lexer_thread, self.parser.parser_state
            for token in lexer.lex(state):  # type: ignore[no-untyped-call]
                self.fault = offset = self.start + (token.start_pos or 0)
                token.value = Located.at(token.value, self.source, offset)
                self.parser.feed_token(token)
                self.starts[len(self.stack) - 1 :] = [offset]
                self._pass(offset)
                self.end = offset + len(token)
            self.fault = self.end
            self._pass(len(self.source.text))
            return self.parser.feed_eof()  # type: ignore[no-untyped-call]
        except UnexpectedInput as error:
            self.fault = max(self.fault, self.start + (error.pos_in_stream or 0))
            raise self._syntax_error() from None

    def _pass(self, offset: int) -> None:
        """Between two tokens there are only white space and comments."""
        if self.source.text.find("#", self.end, offset) >= 0:
            found = re.compile(r"#.*\S|#").finditer(self.source.text, self.end, offset)
            self.comments += [Span(self.source, *comment.span()) for comment in found]

    def built(self, term: Term) -> None:
        # The parser has just taken the term's own symbols off its stack.
        term.at(Span(self.source, self.starts[len(self.stack)], self.end))
        if isinstance(term, s.Statement):
            self.lines.append(term)
            self.line_start = self.end
        # Checked as the tree grows from below, since everything after this recurses.
        elif term.depth > limits.PATTERN_NESTING and not isinstance(term, s.Field):
            raise self.source.error(self.fault, TOO_DEEP)

    def _syntax_error(self) -> PatternError:
        text = self.source.text
        if self.goal != "file":
            return syntax_error(self.source, 0, self.fault, ())
        if text[self.fault :][:1].isalpha() and "\n" in text[self.end : self.fault]:
            # A misspelt keyword: the line before it may well be whole.
            with suppress(UnexpectedInput):
                self.parser.feed_eof()  # type: ignore[no-untyped-call]
        start = self._unfinished()
        margin = start - text.rfind("\n", 0, start) - 1
        overrun = _line_starts(f"{{0,{margin}}}").search(text, start + 1)
        if overrun and overrun.end() <= self.fault:
            # It has run on into the next line, whose keyword it took for a label or a word.
            self.fault = len(re.sub(r"(?m)(?<!\S)#.*", _blank, text[: overrun.start()]).rstrip())
            return syntax_error(self.source, start, self.fault, (), cut_short=True)
        return syntax_error(self.source, start, self.fault, keywords())

    def _unfinished(self) -> int:
        skipped = re.compile(r"(?:\s|(?<!\S)#.*)*+").match(self.source.text, self.line_start)
        return skipped.end() if skipped else self.line_start

    def skip(self) -> int:
        """Give up the unfinished line, and say where the next one starts."""
        text, start = self.source.text, self._unfinished()
        own_line = text.rfind("\n", 0, self.fault) + 1
        following = _line_starts("*").search(text, max(own_line, start + 1))
        end = following.start() if following else len(text)
        unread = s.Unreadable(likely_keyword(text[start:end], keywords()), text[start:end].rstrip())
        self.lines.append(unread.at(Span(self.source, start, end)))
        self.comments = [comment for comment in self.comments if comment.start < start]
        return end

    def with_comments(self) -> list[s.Statement]:
        groups = [[], *([line] for line in self.lines)]
        starts = [line.span.start for line in self.lines if line.span]
        for span in self.comments:
            group = groups[bisect_right(starts, span.start)]
            before = span.source.text[span.source.text.rfind("\n", 0, span.start) + 1 : span.start]
            group.append(s.Comment(span.text, len(group) == 1 and bool(before.strip())).at(span))
        return [line for group in groups for line in group]


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _line_starts(indent: str) -> re.Pattern[str]:
    return re.compile(rf"^[^\S\n]{indent}(?=(?:{'|'.join(keywords())})\b)", re.MULTILINE)


def _callback(build: Callable[..., object]) -> Callable[[object, list[object]], object]:
    def callback(_: object, children: list[object]) -> object:
        built = build(*[child.value if type(child) is Token else child for child in children])
        if isinstance(built, Term):
            _reading.get().built(built)
        return built

    return callback


@cache
def _parser(goal: str, *defined: str) -> Lark:
    """One for each goal, since a short search would spend most of its time loading all tables."""
    builder = Builder()
    methods = {name: _callback(getattr(builder, name)) for name in dir(Builder) if name[0] != "_"}
    grammar = (GRAMMARS / "patterns.lark").read_text("utf-8")
    for blank, names in (("WORD_STRINGS", WORD_STRINGS), ("WORD_LISTS", LISTS)):
        left = "|".join(name for name in names if name not in defined)
        grammar = grammar.replace(blank, left or "(?!)")
    return lalr_parser(grammar, goal, type("Callbacks", (Transformer,), methods)())
