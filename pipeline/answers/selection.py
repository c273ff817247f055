"""Finding the project, release and file that a user means."""

from difflib import get_close_matches

from doxtrend.pipeline.errors import DoxtrendError, UsageError
from doxtrend.pipeline.keys import ReleaseKey
from doxtrend.pipeline.text import some
from doxtrend.pipeline.warehouse.database import Connection, Row, rows


def choose_project(names: list[str], wanted: str | None) -> str:
    if not names:
        raise DoxtrendError("No release is stored yet. Add one with `doxtrend run SOURCE`.")
    if wanted is None and len(names) > 1:
        raise UsageError(f"Choose a project with --project: {some(names, 20)}.")
    if wanted is not None and wanted not in names:
        raise UsageError(f"There is no project {wanted}. The projects are {some(names, 20)}.")
    return wanted or names[0]


def choose_among(project: str, releases: list[str], wanted: str | None) -> ReleaseKey:
    """`releases` are in order, and the default is the newest."""
    if wanted is not None and wanted not in releases:
        raise UsageError(f"{project} has no release {wanted}. It has {some(releases[::-1], 20)}.")
    return ReleaseKey(project, wanted or releases[-1])


def choose_release(connection: Connection, project: str | None, release: str | None) -> ReleaseKey:
    known = connection.execute("select project, release from releases order by project, ordinal")
    keys = known.fetchall()
    project = choose_project(list(dict.fromkeys(name for name, _ in keys)), project)
    return choose_among(project, [name for owner, name in keys if owner == project], release)


def choose_path(connection: Connection, key: ReleaseKey, ending: str) -> str:
    query = "select path from files where project = ? and release = ? order by path"
    paths = [path for (path,) in connection.execute(query, key).fetchall()]
    ending = ending.replace("\\", "/").removeprefix("./")
    fits = (
        [path for path in paths if path == ending]
        or [path for path in paths if path.endswith(f"/{ending}")]
        or [path for path in paths if path.endswith(ending)]
    )
    if len(fits) == 1:
        return str(fits[0])
    if fits:
        raise UsageError(f"{ending} fits several files of {key}: {some(fits, 10)}.")
    names = {path: path.rpartition("/")[2].lower() for path in paths}
    close = get_close_matches(ending.rpartition("/")[2].lower(), set(names.values()))
    suggested = [path for name in close for path in paths if names[path] == name]
    hint = f" Did you mean {some(suggested, 5)}?" if suggested else ""
    raise UsageError(f"{key} has no file {ending}.{hint}")


def release_facts(connection: Connection, key: ReleaseKey) -> Row:
    return rows(
        connection,
        "select * from releases join release_summary using (project, release)"
        " where project = $project and release = $release",
        **key._asdict(),
    )[0]


def caveat(facts: Row) -> str | None:
    """What to tell a user whose answer rests on this release, unless it is exact."""
    if facts["is_exact"]:
        return None
    name = facts["release"]
    if facts["build_cost"] is None:
        return f"The documentation of {name} says nothing about includes: see `diagnostics`."
    if facts["coverage"] < 1:
        share = int(facts["coverage"] * 1000) / 10
        return f"The evidence for {name} is thin: includes are known for {share:g}% of its files."
    return f"The evidence for {name} is not exact: some includes are inferred, or under an #if."
