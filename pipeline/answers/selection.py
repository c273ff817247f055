"""Finding the project, release and file that a user means."""

from difflib import get_close_matches

from doxtrend.pipeline.cpp.words import STANDARD_HEADERS
from doxtrend.pipeline.database.connection import OF_RELEASE, Connection, Row, rows, sql_text
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError
from doxtrend.pipeline.text.wording import abridged

_FACTS = "from internal.release_facts"


def choose_project(names: list[str], wanted: str | None) -> str:
    if not names:
        raise DoxtrendError("No release is stored yet. Add one with `doxtrend run SOURCE`.")
    if wanted is None and len(names) > 1:
        raise UsageError(f"Choose a project with --project: {abridged(names, 20)}.")
    if wanted is not None and wanted not in names:
        raise UsageError(f"There is no project {wanted}. The projects are {abridged(names, 20)}.")
    return wanted or names[0]


def choose_among(project: str, releases: list[str], wanted: str | None) -> ReleaseKey:
    """Returns the wanted release, or by default the last of `releases`."""
    if wanted is not None and wanted not in releases:
        raise UsageError(
            f"{project} has no release {wanted}. It has {abridged(releases[::-1], 20)}."
        )
    return ReleaseKey(project, wanted or releases[-1])


def choose_release(connection: Connection, project: str | None, release: str | None) -> ReleaseKey:
    known = connection.execute("select project, release from releases order by project, ordinal")
    keys = known.fetchall()
    project = choose_project(list(dict.fromkeys(name for name, _ in keys)), project)
    return choose_among(project, [name for owner, name in keys if owner == project], release)


def choose_header(connection: Connection, key: ReleaseKey, name: str) -> tuple[str, bool]:
    """Returns the header that a name means, and whether it is external, as <name> prefers."""
    query = "select distinct name from external_headers where project = ?"
    externals = {found for (found,) in connection.execute(query, [key.project]).fetchall()}
    bare = name.strip('<>"')
    is_own = any(f"/{path}".endswith(f"/{bare}") for path in paths_of(connection, key))
    is_external = bare in externals or bare in STANDARD_HEADERS
    if is_external and (name.startswith("<") or not is_own):
        return bare, True
    return choose_path(connection, key, bare), False


def paths_of(connection: Connection, key: ReleaseKey) -> list[str]:
    query = "select path from files where project = ? and release = ? order by path"
    return [path for (path,) in connection.execute(query, key).fetchall()]


def choose_path(connection: Connection, key: ReleaseKey, ending: str) -> str:
    paths = paths_of(connection, key)
    ending = ending.replace("\\", "/").removeprefix("./")
    fits = (
        [path for path in paths if path == ending]
        or [path for path in paths if path.endswith(f"/{ending}")]
        or [path for path in paths if path.endswith(ending)]
    )
    if len(fits) == 1:
        return fits[0]
    if fits:
        raise UsageError(f"{ending} fits several files of {key}: {abridged(fits, 10)}.")
    names = {path: path.rpartition("/")[2].lower() for path in paths}
    close = get_close_matches(ending.rpartition("/")[2].lower(), set(names.values()))
    suggested = [path for name in close for path in paths if names[path] == name]
    hint = f" Did you mean {abridged(suggested, 5)}?" if suggested else ""
    raise UsageError(f"{key} has no file {ending}.{hint}")


def release_facts(connection: Connection, key: ReleaseKey) -> Row:
    return rows(connection, f"{_FACTS} {OF_RELEASE}", **key._asdict())[0]


def newest_facts(connection: Connection, project: str) -> Row | None:
    query = f"{_FACTS} where project = $project order by ordinal desc limit 1"
    return next(iter(rows(connection, query, project=project)), None)


def key_of(facts: Row) -> ReleaseKey:
    return ReleaseKey(facts["project"], facts["release"])


def note_on(connection: Connection, facts: Row, query: str, **parameters: object) -> str | None:
    """Runs a query that gives at most one note about a release."""
    found = rows(connection, sql_text("queries", query), **key_of(facts)._asdict(), **parameters)
    return found[0]["note"] if found else None


def step_notes(connection: Connection, project: str, *codes: str) -> list[Row]:
    """Returns the project's findings of these kinds, in the order of their releases."""
    return rows(connection, sql_text("queries", "step_notes"), project=project, codes=list(codes))
