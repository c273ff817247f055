"""Following the symbolic links that stay inside a release, given only a list of its paths."""

import posixpath
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping

from doxtrend.pipeline.model.limits import check_file_count

_MAX_HOPS = 40  # As many links as Linux follows for one path.


def follow_links(files: Collection[str], links: Mapping[str, str]) -> dict[str, str | None]:
    """For each path that exists only through a link, the real file behind it.

    `links` has each link's target as it is written. One that leads out of the release, or to
    nothing in it, gets None.
    """
    listing = sorted({*files, *links}) if links else []
    found: dict[str, str | None] = {}

    def follow(name: str, link: str, outer_links: tuple[str, ...]) -> None:
        target = _resolved(link, links)
        if target in files:
            found[name] = target
        elif target is None or not (inside := list(_below(target, listing))):
            found[name] = None
        # A link to a folder above itself, as in `lib -> .`, repeats that folder only once.
        elif link not in outer_links and not (outer_links and link in inside):
            for path in inside:
                inner = f"{name}/{path.removeprefix(f'{target}/') if target else path}"
                if path in links:
                    follow(inner, path, (*outer_links, link))
                else:
                    found[inner] = path
        check_file_count(len(found))

    for link in sorted(links):
        follow(link, link, ())
    return found


def is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def _resolved(path: str, links: Mapping[str, str]) -> str | None:
    """The path without any link in it. The top folder is the empty path."""
    done: list[str] = []
    pending, hops = path.split("/")[::-1], 0
    while pending:
        part = pending.pop()
        if part == ".." and not done:
            return None
        if part == "..":
            done.pop()
        elif (target := links.get(posixpath.join(*done, part))) is not None:
            hops += 1
            if target.startswith("/") or hops > _MAX_HOPS:
                return None
            pending += target.split("/")[::-1]
        elif part not in ("", "."):
            done.append(part)
    return "/".join(done)


def _below(folder: str, listing: list[str]) -> Iterator[str]:
    prefix = f"{folder}/" if folder else ""
    for position in range(bisect_left(listing, prefix), len(listing)):
        if not listing[position].startswith(prefix):
            break
        yield listing[position]
