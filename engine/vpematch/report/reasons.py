"""Why a candidate was accepted or rejected, as text."""

from collections.abc import Mapping
from typing import Any

from vpematch.escapes import printable

SHOWN = 10
BAR = 16


def text(line: str, candidate: Mapping[str, Any]) -> str:
    """`line` is the candidate in its sentence, and `candidate` its fields."""
    outcome = "accepted" if candidate["accepted"] else "rejected"
    if candidate["score"] is None:
        outcome += " by the verdict"
    else:
        outcome += f": score {candidate['score']:.2f}, threshold {candidate['threshold']:.2f}"
        if not candidate["accepted"] and candidate["score"] >= candidate["threshold"]:
            outcome += ", but a rival did better"
    captures = [f"{name}: {node['text']}" for name, node in candidate["captures"].items()]
    fired = f"fired: {' '.join(candidate['fired']) or 'no rule'}"
    lines = [f"{candidate['pack']} {outcome}", *captures, fired, *_contributions(candidate)]
    return line + "\n" + "".join(f"  {printable(own)}\n" for own in lines) + "\n"


def _contributions(candidate: Mapping[str, Any]) -> list[str]:
    if candidate["base"] is None:
        return []
    reasons, rest = candidate["reasons"][:SHOWN], candidate["reasons"][SHOWN:]
    rows = [(own["contribution"], f"{own['column']} = {own['value'] or 'none'}") for own in reasons]
    if rest:
        rows.append((sum(own["contribution"] for own in rest), f"{len(rest)} other columns"))
    largest = max((abs(share) for share, _ in rows), default=1)
    bars = [("+" if share > 0 else "-") * round(BAR * abs(share) / largest) for share, _ in rows]
    lines = [f"{row[0]:+7.2f} {bar:{BAR}} {row[1]}" for row, bar in zip(rows, bars, strict=True)]
    return ["log-odds:", *lines, f"{candidate['base']:+7.2f} {'':{BAR}} base rate"]
