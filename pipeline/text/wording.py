"""Numbers and lists in sentences."""

import math
from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """Returns a number with its noun, as in `1 file` and `2 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def abridged(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many are left out."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def percentage(share: float, sign: str = "") -> str:
    """Formats a share, and never rounds a small one to 0. With the sign `+`, a rise has one."""
    is_small = 0 < abs(share) < 0.0005
    digits = -math.floor(math.log10(abs(share) * 100)) if is_small else 1
    return f"{share:{sign}.{digits}%}"
