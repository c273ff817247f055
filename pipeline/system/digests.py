"""Short hashes that name cached results, and tell whether an input has changed."""

import hashlib
import json

DIGEST_PATTERN = "[0-9a-f]{20}"


def digest(*parts: object) -> str:
    """A short, stable digest of anything that JSON can spell."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def number_of(data: bytes) -> int:
    """A hash that fits a signed 64-bit column."""
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)
