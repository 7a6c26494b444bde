"""Dependency arcs as SVG, above or below a row of words."""

from collections.abc import Collection, Sequence

from vpematch.escapes import in_html
from vpematch.report.arc_layout import DrawnArc, lanes

LANE, CORNER = 21, 7
PLAIN, ENHANCED, BETWEEN_MARKED = "#64748b", "#0e7490", "#b45309"


def arc_paths(
    arcs: Sequence[DrawnArc], xs: Sequence[float], marked: Collection[int], sign: int
) -> tuple[str, float]:
    """The arcs, which leave the line y = 0 downwards or, if `sign` is -1, upwards; and their reach.

    Those between two `marked` words stand out.
    """
    spans = [(min(arc[:2]), max(arc[:2])) for arc in arcs]
    own_lanes = lanes(spans, [stop - start for start, stop in spans])
    parts = []
    for arc, lane in zip(arcs, own_lanes, strict=True):
        side = 1 if arc.dependent > arc.head else -1
        # Higher arcs start nearer the middle of their head, so that they cross none of its others.
        start, end = xs[arc.head] + side * (3 + 9 / lane), xs[arc.dependent]
        y, across, up = sign * lane * LANE, side * CORNER, sign * CORNER
        is_marked = arc.head in marked and arc.dependent in marked
        colour = BETWEEN_MARKED if is_marked else ENHANCED if arc.is_enhanced else PLAIN
        dashes = ' stroke-dasharray="4 3"' * arc.is_enhanced
        label = in_html("E:" * arc.is_enhanced + arc.relation)
        parts.append(
            f'<g class="arc" fill="{colour}" data-head="{arc.head}" '
            f'data-dependent="{arc.dependent}" data-label="{label}">'
            f'<path d="M{start:.1f} 0V{y - up}q0 {up} {across} {up}'
            f'H{end - across:.1f}q{across} 0 {across} {-up}V0" fill="none" stroke="{colour}" '
            f'stroke-width="{1 + is_marked}"{dashes}/>'
            f'<path d="M{end:.1f} 0l-3.5 {up}h7z"/>'
            f'<text x="{(start + end) / 2:.1f}" y="{y - 4}" font-size="10.5">{label}</text></g>'
        )
    return "".join(parts), LANE * max(own_lanes, default=0)
