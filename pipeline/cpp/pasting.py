"""The names that a macro makes with `##`."""

import re
from collections.abc import Collection, Iterator

ARGUMENT = "*"  # It stands for a piece that the macro's caller gives.

_PASTED = re.compile(r"(?<![\w:])(?:std::)?\w+(?:\s*##\s*\w+)+")


def pasted_names(body: str, parameters: Collection[str]) -> Iterator[str]:
    """Yields each as its pieces, parted by spaces: `CODE_ ## name` is `CODE_ *`."""
    for chain in _PASTED.findall(body.replace("::", ":: ").replace("std:: ", "std::")):
        pieces = [piece.strip() for piece in chain.split("##")]
        yield " ".join(
            ARGUMENT if piece in parameters or piece == "__VA_ARGS__" else piece for piece in pieces
        )
