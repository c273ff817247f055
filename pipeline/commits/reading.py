"""The tables of the commits between two releases, as the store keeps them."""

from doxtrend.pipeline.commits.attribution import Attribution, Endpoint, Revision
from doxtrend.pipeline.commits.links import commit_page
from doxtrend.pipeline.commits.repository import Repository, endings_of
from doxtrend.pipeline.commits.span import Span
from doxtrend.pipeline.commits.step import BETWEEN, TABLES
from doxtrend.pipeline.store.table_folder import PackedTables


def read_commits(repository: Repository, old: Revision, new: Revision) -> PackedTables:
    """Where no commit can be told, the fact `obstacle` says why."""
    first, last = old.stored.facts["commit"], new.stored.facts["commit"]
    if not repository.has(first) or not repository.has(last):
        return no_commits("the repository lacks the commit of one of the two", may_pass=True)
    parents = repository.parents_between(first, last)
    if repository.is_shallow and not all(parents.values()):
        return no_commits("the repository is a shallow clone. Fetch its history", may_pass=True)
    starts_outside = any(p not in parents for own in parents.values() for p in own)
    if first != last and not starts_outside:
        reason = "the two share no history" if parents else "it is an ancestor of that release"
        return no_commits(reason, may_pass=False)
    before, after = Endpoint(old, repository), Endpoint(new, repository)
    endings = endings_of([*before.places.values(), *after.places.values()])
    attribution = Attribution(Span(parents, repository.changes(parents, endings)), before, after)
    includes, files = list(attribution.include_rows(repository)), list(attribution.file_rows())
    page = commit_page(repository.address)
    named = {row[-1] for row in includes} | {commit for _, _, commit, _, _ in files if commit}
    named.update(commit for *_, latest in files for commit in latest)
    subjects = sorted(repository.formatted(named, "%s").items())
    commits = [(commit, subject, page and page + commit) for commit, (subject,) in subjects]
    tables = TABLES.frames(include_commits=includes, file_commits=files, subjects=commits)
    return PackedTables.of({name: tables[stem] for stem, name in BETWEEN.items()}, {})


def no_commits(obstacle: str, *, may_pass: bool) -> PackedTables:
    """The next run tries again where the obstacle may pass."""
    return PackedTables.of({}, {"obstacle": obstacle, "may_pass": may_pass})
