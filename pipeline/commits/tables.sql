-- One row per include that came or went. `change` tells which release the paths are of: the new one
-- for added, and its predecessor for removed.
create table staged.include_commits (
    project varchar,
    release varchar,
    change varchar,
    includer varchar,
    included varchar,
    is_external boolean,
    commit varchar
);

-- One row per file of either release. `commit` gave it this path, or took that away. `commits` has
-- a number for each commit that touched it, and `latest` has the ids of the last few, the newest
-- first.
create table staged.file_commits (
    project varchar,
    release varchar,
    change varchar,
    path varchar,
    commit varchar,
    commits bigint[],
    latest varchar[]
);

-- One row per commit that those two tables name.
create table staged.subjects (
    project varchar,
    release varchar,
    commit varchar,
    commit_subject varchar,
    commit_url varchar
);

-- One row per new unit, with the commit that brought it.
create table internal.unit_commits (
    project varchar,
    release varchar,
    path varchar,
    commit varchar,
    commit_subject varchar,
    commit_url varchar
);

-- One row for each of the last few commits that touched a file since the release before.
create table internal.edit_commits (
    project varchar,
    release varchar,
    file_id varchar,
    age bigint,
    commit varchar,
    commit_subject varchar,
    commit_url varchar
);

-- One row per recent commit, the newest first. `files` counts all that it touches, and `paths` has
-- those of the release.
create table staged.recent_commits (
    project varchar,
    release varchar,
    time bigint,
    files bigint,
    paths varchar[],
    -- It is NULL for a bot, and where the setting `authors` is false.
    author varchar
);

-- One row per file of the release that git tracks.
create table staged.tracked (
    project varchar,
    release varchar,
    path varchar,
    owners varchar[],
    has_authors boolean
);

-- How often the recent commits have touched each file, through renames. One row per file of a
-- release whose code is in git.
-- Dagster: group history; preview by commits desc
create table file_activity (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- The recent commits that touched it. NULL if git does not track it.
    commits bigint,
    -- Its share of the recent commits, from 0 to 1.
    share double,
    -- The time of the last of them, in UTC.
    last_changed_at timestamp,
    primary key (project, release, path)
);

-- Which files change together. One row per pair of files that often change together, both ways
-- round.
-- Dagster: group history; preview by commits desc
create table co_changes (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- The file that changes with it.
    other_path varchar,
    -- The recent commits of up to 50 files that touched both.
    commits bigint,
    -- Their share of the recent commits that touched `path`, from 0 to 1.
    share double,
    -- One of the two includes the other, directly or through others.
    is_included boolean,
    primary key (project, release, path, other_path)
);

-- One row per release, with what the mean recent commit makes the build read again.
create table staged.commit_bytes (
    project varchar,
    release varchar,
    commit_bytes bigint
);

-- One row per file and day, with the recent commits that the predecessor lacks. A row without a
-- path counts all commits of its day.
create table internal.commit_days (
    project varchar,
    release varchar,
    path varchar,
    day date,
    commits bigint
);

-- One row per commit that the predecessor lacks. A first release has its latest commits.
create table staged.log (
    project varchar,
    release varchar,
    commit varchar,
    time bigint,
    author varchar,
    subject varchar,
    is_bot boolean
);

-- One row per file of such a commit. `file` is its path in the release, and `earlier_file` is its
-- path in the predecessor.
create table staged.log_files (
    project varchar,
    release varchar,
    commit varchar,
    path varchar,
    renamed_from varchar,
    lines_added bigint,
    lines_removed bigint,
    file varchar,
    earlier_file varchar
);

-- The log of code in git, from the last 1,000 commits of the project's first release on. `release`
-- is the first that has the commit. One row per commit.
-- Dagster: group history; preview by committed_at desc
create table commits (
    project varchar,
    release varchar,
    -- Its id.
    commit varchar,
    -- When it was committed, in UTC.
    committed_at timestamp,
    -- Its author's name, by the newest .mailmap. NULL with `authors = false`.
    author varchar,
    -- The first line of its message, without e-mail addresses.
    subject varchar,
    -- Its author is named like a bot, and so counts for no file in file_owners.
    is_bot boolean,
    primary key (project, release, commit)
);

-- What each commit changed, as `git log --numstat` tells it. A merge has no rows. One row per file
-- of a commit.
-- Dagster: group history; preview by lines_added desc
create table commit_files (
    project varchar,
    release varchar,
    -- The commit's id.
    commit varchar,
    -- The file's path in the repository after the commit, or before it if the commit deleted it.
    path varchar,
    -- As in `files`, through renames. NULL if it is no project file of this release or the last.
    file_id varchar,
    -- The lines that the commit added. NULL for a binary file.
    lines_added bigint,
    -- The lines that the commit removed. NULL for a binary file.
    lines_removed bigint,
    primary key (project, release, commit, path)
);

-- Whom to ask about each file. One row per file of a release whose code is in git.
-- Dagster: group history; preview by authors desc
create table file_owners (
    project varchar,
    release varchar,
    -- The file's path, relative and with forward slashes.
    path varchar,
    -- Its owners in CODEOWNERS. NULL if git does not track the file.
    owners varchar[],
    -- Who wrote most of the recent commits that touched it, bots aside.
    main_author varchar,
    -- That author's share of those commits, from 0 to 1.
    main_share double,
    -- The people who wrote those commits. NULL with `authors = false`.
    authors bigint,
    -- Its owners as one text, or else its main author.
    owner varchar,
    primary key (project, release, path)
);
