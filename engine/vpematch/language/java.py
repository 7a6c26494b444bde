r"""Java's regular expressions, rewritten for the `regex` package.

What Java does not know is passed on as it stands. `\w`, `\d` and `\s` cover all of Unicode unless
`(?-U)` says otherwise.
"""

import re
import unicodedata

SPACE = r"\t\n\x0b\f\r "
IGNORABLE = r"\x00-\x08\x0e-\x1b\x7f-\x9f\p{Cf}"
GRAPH = r"[^\p{White_Space}\p{Cc}\p{Cs}\p{Cn}]"
POSIX = {
    "Lower": ("a-z", r"\p{Lowercase}"),
    "Upper": ("A-Z", r"\p{Uppercase}"),
    "Alpha": ("a-zA-Z", r"\p{Alphabetic}"),
    "Digit": ("0-9", r"\p{Nd}"),
    "Alnum": ("a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    "Punct": (r"!-/:-@\[-`{-~", r"\p{P}"),
    "Graph": ("!-~", GRAPH),
    "Print": (" -~", GRAPH + r"\p{Zs}"),
    "Blank": (r" \t", r"\t\p{Zs}"),
    "Cntrl": (r"\x00-\x1f\x7f", r"\p{Cc}"),
    "XDigit": ("0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
    "Space": (SPACE, r"\p{White_Space}"),
}
"""What each holds by default, and under `(?U)` or with `Is` in front."""
PROPERTIES = {
    **{f"is{name.lower()}": wide for name, (_, wide) in POSIX.items()},
    **dict.fromkeys(("ishex_digit", "ishexdigit"), POSIX["XDigit"][1]),
    "isascii": r"\x00-\x7f",
    "isletter": r"\p{L}",
    "istitlecase": r"\p{Lt}",
    "ispunctuation": r"\p{P}",
    "iscontrol": r"\p{Cc}",
    "isassigned": r"\P{Cn}",
    "isword": r"\w",
    "ld": r"\p{L}\p{Nd}",
    "l1": r"\x00-\xff",
    "all": r"\p{Any}",
    "javalowercase": r"\p{Lowercase}",
    "javauppercase": r"\p{Uppercase}",
    "javatitlecase": r"\p{Lt}",
    "javaalphabetic": r"\p{Alphabetic}",
    "javaideographic": r"\p{Ideographic}",
    "javadigit": r"\p{Nd}",
    "javadefined": r"\P{Cn}",
    "javaletter": r"\p{L}",
    "javaletterordigit": r"\p{L}\p{Nd}",
    "javaspacechar": r"\p{Z}",
    "javawhitespace": rf"{SPACE}\x1c-\x1f[\p{{Z}}--[\xa0\u2007\u202f]]",
    "javaisocontrol": r"\p{Cc}",
    "javamirrored": r"\p{Bidi_Mirrored}",
    "javaidentifierignorable": IGNORABLE,
    "javajavaidentifierstart": r"\p{L}\p{Nl}\p{Sc}\p{Pc}",
    "javajavaidentifierpart": r"\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}" + IGNORABLE,
    "javaunicodeidentifierstart": r"\p{ID_Start}",
    "javaunicodeidentifierpart": r"\p{ID_Continue}" + IGNORABLE,
}
CLASSES = {"h": r"\t\p{Zs}\u180e", "v": r"\n\x0b\f\r\x85\u2028\u2029"}
ASCII_CLASSES = {"w": "a-zA-Z0-9_", "d": "0-9", "s": SPACE}
OUTSIDE_CLASSES = {r"\z": r"\Z", r"\Z": r"(?=\n?\Z)", r"\R": rf"(?:\r\n|[{CLASSES['v']}])"}
CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "a": "\a", "e": "\x1b"}

QUOTATION = r"\\Q(.*?)(?:\\E|\Z)|\\c?."
TOKEN = r"""(?sx)
    \\ (?: [pPNxb]\{[^}]*\} | [pPc]. | x\w\w | u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w
         | u\w{4} | U\w{8} | 0[0-3]?[0-7]{1,2} | [0-9]+ | k< | . )
    | \(\?[a-zA-Z]*(?:-[a-zA-Z]*)?[:)] | \(\?\#[^)]*\) | \(\?P?<(?=\w) | \(\?
    | \[:\^?[a-z]+:\] | \[\^? | && | ."""


def translated(source: str) -> str:
    """It raises ValueError for some faults, and leaves the rest for `regex` to find."""
    if not re.search(r"[\\\[]|\(\?", source):
        return source
    plain = re.sub(QUOTATION, lambda m: m[0] if m[1] is None else _escaped(m[1]), source)
    return _Translation(re.findall(TOKEN, plain)).whole()


def _escaped(text: str) -> str:
    return "".join(f"\\x{{{ord(char):x}}}" for char in text)


class _Translation:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.flags: list[dict[str, bool]] = [{}]
        """For each open group, the flags that have been turned on or off."""
        self.groups = 0

    def take(self) -> str:
        """The next token, past what `(?x)` ignores; "" at the end."""
        while self.flags[-1].get("x") and self.tokens and self.tokens[-1] in "# \t\n\x0b\f\r":
            if self.tokens.pop() == "#":
                self.tokens.clear()
        return self.tokens.pop() if self.tokens else ""

    def whole(self) -> str:
        return "".join(map(self.outside, iter(self.take, "")))

    def outside(self, token: str) -> str:
        if token.startswith("(?#"):
            return token
        if token[0] == "(":
            return self.opening(token)
        if token == ")" and len(self.flags) > 1:
            self.flags.pop()
        if token[0] == "[":
            return token if token.endswith(":]") else self.bracket(token)
        if token.startswith(r"\b{g"):
            raise ValueError(r"\b{g} is not supported")
        if re.fullmatch(r"\\[1-3][0-7]{2}", token) and not self.has(token[1]):
            return token  # Octal, as in Python: to Java it is a reference that can never match.
        if re.match(r"\\[1-9]", token):
            # A reference takes only as many digits as name a group.
            size = max(n for n in range(1, min(len(token), 5)) if n == 1 or self.has(token[1:][:n]))
            return rf"\g<{token[1:][:size]}>{token[1:][size:]}"
        if token[0] != "\\":
            return token
        return OUTSIDE_CLASSES.get(token) or (r"\g<" if token == r"\k<" else self.member(token))

    def has(self, group: str) -> bool:
        return int(group) <= self.groups

    def opening(self, token: str) -> str:
        self.groups += token in ("(", "(?<", "(?P<")
        if not token.endswith(")"):
            self.flags.append(dict(self.flags[-1]))
        if token[-1] not in ":)":
            return token
        on, _, off = token[2:-1].partition("-")
        self.flags[-1] |= dict.fromkeys(on, True) | dict.fromkeys(off, False)
        on, off = (re.sub("[Uudx]", "", letters) for letters in (on, off))
        return f"(?{on}{'-' * bool(off)}{off}{token[-1]}" if on or off or token[-1] == ":" else ""

    def bracket(self, opening: str) -> str:
        """Each character is escaped, since `||`, `~~` and `--` would be operators."""
        members: list[str] = []
        while (token := self.take()) != "]" or not members:
            if not token:
                raise ValueError("a [ has no ]")
            token = self.split(token)
            if token[0] == "[":
                members.append(token if token.endswith(":]") else self.bracket(token))
            elif _character(token) and self.tokens[-1:] == ["-"] and self.ends_range():
                self.tokens.pop()
                members.append(f"{self.member(token)}-{self.member(self.split(self.take()))}")
            else:
                members.append(token if token == "&&" else self.member(token))
        sides = filter(None, "".join(members).split("&&"))
        return f"{opening}{'&&'.join(sides)}]"

    def split(self, token: str) -> str:
        """Inside square brackets, `(?i)` is four characters."""
        if token[:1] == "(":
            self.tokens += reversed(re.findall(TOKEN, token[1:]))
        return "(" if token[:1] == "(" else token

    def ends_range(self) -> bool:
        end = self.tokens[-2] if len(self.tokens) > 1 else "]"
        return end != "]" and (end[0] == "(" or bool(_character(end)))

    def member(self, token: str) -> str:
        """A character or an escape, in a form that holds inside square brackets and outside."""
        if char := _character(token):
            return char if char.isalpha() else f"\\U{ord(char):08x}"
        letter, name, unicode = token[1].lower(), token[2:].strip("{}"), self.flags[-1].get("U")
        if letter == "p":
            held = POSIX[name][bool(unicode)] if name in POSIX else PROPERTIES.get(name.lower())
            token = re.sub(r"\{Is(?=[CLMNPSZ][a-zC]?\})", "{", token)
        else:
            held = CLASSES.get(letter) or (ASCII_CLASSES.get(letter) if unicode is False else None)
        return f"[{'^' * token[1].isupper()}{held}]" if held else token


def _character(token: str) -> str:
    """The one character that a token stands for, or else ""."""
    if len(token) == 1 or token[0] != "\\":
        return token if len(token) == 1 and token != "[" else ""
    kind, rest = token[1], token[2:].strip("{}")
    try:
        if kind in "xuU0" and "\\" not in rest:
            return chr(int(token[1:], 8) if kind == "0" else int(rest, 16))
        if kind == "u":
            return bytes.fromhex(rest.replace("\\u", "")).decode("utf-16-be")
        if kind in "cN":
            return chr(ord(token[2:]) ^ 64) if kind == "c" else unicodedata.lookup(rest.strip())
    except (ValueError, KeyError, TypeError, OverflowError):
        raise ValueError(f"{token} stands for no character") from None
    return CONTROLS.get(kind, "") if kind.isascii() and kind.isalnum() else kind
