"""The most that one release may hold. docs/inputs.md states these."""

from doxtrend.pipeline.system.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_FILES = 1_000_000
MAX_EXPANDED_BYTES = 64 * 2**30
MAX_DOWNLOAD_BYTES = 8 * 2**30
# Doxygen output shrinks up to about 100 times. Small archives get the floor.
MAX_EXPANSION = 500
EXPANSION_FLOOR_BYTES = 2**30

MAX_CODE_FILE_BYTES = 16 * 2**20
MAX_BYTES_FOR_NAMES = 4 * 2**20  # This limits one file's code, without comments.
# If this share of the units reach an external of unknown size, no share of the bytes is given.
MANY_UNWEIGHED = 0.2

MAX_INCLUDE_DEPTH = 200  # gcc and clang have the same limit.
MAX_FILES_ENTERED = 100_000  # One unit may enter files this many times.
MAX_EXPANDED_TOKENS = 100_000  # The macros of one directive may make this many.
MAX_MACRO_NESTING = 50
MAX_ROUNDS_OF_QUESTIONS = 8  # What a compiler has not been asked by then stays undecided.


def check_file_count(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"it holds more files than the limit of {MAX_FILES:,}")


def check_expansion(expanded: int, packed: int) -> None:
    limit = min(max(packed * MAX_EXPANSION, EXPANSION_FLOOR_BYTES), MAX_EXPANDED_BYTES)
    if expanded > limit:
        raise InputError(
            f"the archive expands past the limit of {limit // 2**20:,} MiB for one of its size"
        )


# A process remembers the scans of this many files, since most recur in the next release.
REMEMBERED_FILES = 20_000

# A release has at most this many recent commits, from at most this many days before it.
MOST_RECENT_COMMITS, RECENT_DAYS = 1_000, 731
MOST_FILES_OF_A_PAIRING_COMMIT = 50  # A larger commit says nothing of what belongs together.
COMMITS_NAMED_OF_A_FILE = 3  # A file that grew is shown with this many of its newest commits.
