"""What doxtrend.toml may say. docs/settings.md describes each key."""

import re
import tomllib
import zoneinfo
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pathspec
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.periods import Every
from doxtrend.pipeline.model.release_key import name_problem
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import UsageError
from doxtrend.pipeline.system.urls import is_url, redacted

ANY_PROJECT = "project"  # This names the project of a file that has that project's keys at its top.

# The commonest schedules, which any cron takes: a minute, an hour, and perhaps a weekday.
_PLAIN_CRON = re.compile(r"(?:\*|[0-5]?\d) (?:\*|[01]?\d|2[0-3]) \* \* [*0-6]")


def _name(name: str, *, is_project: bool = False) -> str:
    if problem := name_problem(name, is_project=is_project):
        raise ValueError(f"not a {'project' if is_project else 'release'} name: {problem}")
    return name


def _time_zone(name: str) -> str:
    if name not in zoneinfo.available_timezones():
        raise ValueError("not a time zone such as Europe/Berlin")
    return name


def _cron(expression: str) -> str:
    if not _PLAIN_CRON.fullmatch(expression):
        import dagster as dg  # Not at the top: it takes seconds to import.

        try:
            dg.ScheduleDefinition("tried", cron_schedule=expression, job_name="none")
        except dg.DagsterInvalidDefinitionError:
            raise ValueError("not a schedule that Dagster takes, such as '0 2 * * *'") from None
    return expression


def _globs(patterns: list[str]) -> list[str]:
    for pattern in patterns:
        try:
            pathspec.GitIgnoreSpec.from_lines([pattern])
        except Exception as error:  # Each of pathspec's engines has errors of its own.
            raise ValueError(f"{pattern} is not a pattern as in .gitignore ({error})") from None
    return patterns


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _as_date(value: object) -> object:
    if isinstance(value, dict):  # TOML reads the bare key 2.1 as a table 2 with a key 1.
        raise ValueError('put the name of the release in quotes, as in "2.1" = 2024-03-01')
    return date.fromisoformat(value) if isinstance(value, str) else value


def _as_source(value: object) -> object:
    return {"location": value} if isinstance(value, str) else value


ProjectName = Annotated[str, AfterValidator(partial(_name, is_project=True))]
TextList = Annotated[list[str], BeforeValidator(_as_list)]
Globs = Annotated[TextList, AfterValidator(_globs)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Source(_Table):
    location: str = Field(min_length=1, repr=False)  # A URL may carry credentials.
    release: Annotated[str, AfterValidator(_name)] | None = None
    ref: str | None = None
    tags: str | None = None
    every: Every | None = None
    last: int | None = Field(default=None, ge=1)
    subfolder: str | None = None
    from_source: bool = False
    compile_commands: str | None = None

    @model_validator(mode="after")
    def _one_kind_of_revision(self) -> Self:
        if self.ref and self.takes_tags:
            raise ValueError("give ref or tags, not both")
        if self.every and self.tags:
            raise ValueError("give every or tags, not both")
        if self.every and self.release:
            raise ValueError("give every or release, not both")
        if self.compile_commands and not self.from_source:
            raise ValueError("compile_commands needs from_source")
        return self

    @property
    def is_url(self) -> bool:
        return is_url(self.location)

    @property
    def takes_tags(self) -> bool:
        return bool(self.tags or (self.last and not self.every))

    @property
    def names_revisions(self) -> bool:
        return bool(self.ref) or self.takes_tags

    @property
    def git_folder(self) -> str:
        """The subfolder as git spells it, which is empty for the top."""
        return (self.subfolder or "").removeprefix("./").strip("/")

    @property
    def place(self) -> tuple[str | None, ...]:
        """Returns the place of the source's releases, without credentials, which can change."""
        return redacted(self.location), self.ref, self.tags, self.subfolder

    @property
    def identity(self) -> str:
        return digest(self.place, self.release)


class Dependency(_Table):
    from_directory: str = Field(alias="from")
    to_directory: str = Field(alias="to")


class ForbiddenInclude(_Table):
    from_directory: str | None = Field(default=None, alias="from")
    name: str = Field(min_length=1)


class Budgets(_Table):
    build_cost_growth_percent: float | None = None
    build_bytes_growth_percent: float | None = None
    build_bytes_drift_percent: float | None = None
    drift_days: int = Field(default=30, ge=1, le=100_000)
    max_depth: int | None = Field(default=None, ge=0)
    forbidden_dependencies: list[Dependency] = []
    forbidden_includes: list[ForbiddenInclude] = []
    only_new: bool | None = None

    @property
    def judges_old_includes(self) -> bool:
        """By default, an include that the baseline has too breaks no rule."""
        return self.only_new is False

    @property
    def bans(self) -> list[str]:
        return [
            key for key in ("forbidden_dependencies", "forbidden_includes") if getattr(self, key)
        ]


class Architecture(_Table):
    components: dict[Annotated[str, Field(min_length=1)], Globs] = {}
    layers: list[TextList] = []  # The top comes first.

    @model_validator(mode="after")
    def _layers_of_components(self) -> Self:
        names = [name for layer in self.layers for name in layer]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name} is in `layers` twice")
            if self.components and name not in self.components:
                raise ValueError(f"{name} is in `layers`, and not in `components`")
        return self


class Accepted(_Table):
    """A finding that `doxtrend accept` has recorded. Its release and rule are for the reader."""

    finding: str
    release: str = ""
    rule: str = ""


class Scope(_Table):
    """The settings that say which files count, and under which paths."""

    strip_prefix: TextList = []
    include: Globs = []
    exclude: Globs = []
    units: Globs = []

    @property
    def digest(self) -> str:
        """The digest tells whether stored figures are still within this scope."""
        return digest(self.model_dump(include=set(Scope.model_fields), exclude_defaults=True))


class ProjectSettings(Scope):
    sources: Annotated[
        list[Annotated[Source, BeforeValidator(_as_source)]], BeforeValidator(_as_list)
    ] = []
    releases: TextList = []
    skip: TextList = []
    order: Literal["version", "listed"] = "version"
    public_headers: Globs = []
    advice: Literal["newest", "all", "none"] = "newest"
    include_paths: TextList = []
    defines: TextList = []
    undefines: TextList = []
    ask_compiler: bool = True
    doxygen_timeout_seconds: int = Field(default=1800, ge=1)
    dates: dict[str, Annotated[date, BeforeValidator(_as_date)]] = {}
    authors: bool = True
    architecture: Architecture = Architecture()
    budgets: Budgets = Budgets()
    accepted: list[Accepted] = []

    @property
    def scope(self) -> Scope:
        return Scope(**{name: getattr(self, name) for name in Scope.model_fields})


class Schedule(_Table):
    cron: Annotated[str, AfterValidator(_cron)] = "0 2 * * *"
    timezone: Annotated[str, AfterValidator(_time_zone)] = "UTC"


class Sensor(_Table):
    interval_seconds: int = Field(default=60, ge=1)
    settle_seconds: int = Field(default=30, ge=0)


class Settings(_Table):
    jobs: int | None = Field(default=None, ge=1)
    scheduler: str | None = None
    schedule: Schedule = Schedule()
    sensor: Sensor = Sensor()
    projects: dict[ProjectName, ProjectSettings] = {}

    def project(self, name: str) -> ProjectSettings:
        """Returns a project's settings, or the defaults if the file does not name it."""
        return self.projects.get(name) or ProjectSettings()


def settings_text(home: Home) -> str:
    return _text(home.settings) if home.settings.exists() else ""


def load_settings(home: Home) -> Settings:
    return _validated(_table(settings_text(home), home.settings), home.settings)


def load_settings_file(path: Path) -> Settings:
    """Loads a file from the user's repository, which may have one project's keys at its top."""
    if not path.is_file():
        raise UsageError(f"{path} does not exist.")
    table = _table(_text(path), path)
    if "projects" not in table:
        own = {key: table.pop(key) for key in list(table) if key in ProjectSettings.model_fields}
        table["projects"] = {ANY_PROJECT: own}
    return _validated(table, path)


def describe_invalid(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(str(part) for part in first["loc"] if part != "[key]")
    reason = first["msg"].removeprefix("Value error, ")
    if first["type"] == "extra_forbidden":
        reason = "there is no such setting"
    return f"{key}: {reason}" if key else reason


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _table(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from error


def _validated(table: dict[str, Any], path: Path) -> Settings:
    try:
        return Settings.model_validate(table)
    except ValidationError as error:
        raise UsageError(f"{path}: {describe_invalid(error)}.") from None
