"""Markdown tables. Their cells are Markdown already: see escaping.py."""

from collections.abc import Collection, Sequence


def markdown_table(
    names: Sequence[str], rows: Sequence[Sequence[str]], numeric: Collection[int] = ()
) -> str:
    """The columns in `numeric` are aligned to the right."""
    rule = ["---:" if column in numeric else "---" for column in range(len(names))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, rule, *rows))
