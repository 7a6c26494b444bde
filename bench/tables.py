"""Figures, and tables of them in Markdown or with tabs."""


def figures(found, right):
    """Precision, recall and F1."""
    wholes = len(found), len(right), (len(found) + len(right)) / 2
    return [f"{100 * len(found & right) / max(whole, 1):.1f}" for whole in wholes]


def percent(share):
    return f"{100 * share:.1f}"


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)
