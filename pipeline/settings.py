"""What doxtrend.toml may say. docs/settings.md describes each key."""

import tomllib
import zoneinfo
from datetime import datetime
from typing import Annotated, Literal, Self

import pathspec
from cronsim import CronSim, CronSimError
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from doxtrend.pipeline.errors import UsageError
from doxtrend.pipeline.home import Home
from doxtrend.pipeline.keys import name_problem


def _project_name(name: str) -> str:
    if problem := name_problem(name, is_project=True):
        raise ValueError(f"not a project name: {problem}")
    return name


def _release_name(name: str) -> str:
    if problem := name_problem(name):
        raise ValueError(f"not a release name: {problem}")
    return name


def _time_zone(name: str) -> str:
    if name not in zoneinfo.available_timezones():
        raise ValueError("not a time zone such as Europe/Berlin")
    return name


def _cron(expression: str) -> str:
    try:
        if len(expression.split()) != 5:
            raise CronSimError("Wrong number of fields")
        CronSim(expression, datetime.now())
    except CronSimError as error:
        raise ValueError(f"not five cron fields such as '0 2 * * *' ({error})") from None
    return expression


def _globs(patterns: list[str]) -> list[str]:
    pathspec.GitIgnoreSpec.from_lines(patterns)
    return patterns


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _as_source(value: object) -> object:
    return {"location": value} if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_as_list)]
Globs = Annotated[Names, AfterValidator(_globs)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Source(_Table):
    location: str = Field(min_length=1, repr=False)  # A URL may carry credentials.
    release: Annotated[str, AfterValidator(_release_name)] | None = None
    ref: str | None = None
    tags: str | None = None
    subfolder: str | None = None

    @model_validator(mode="after")
    def _one_kind_of_revision(self) -> Self:
        if self.ref and self.tags:
            raise ValueError("give ref or tags, not both")
        return self


class Dependency(_Table):
    from_directory: str = Field(alias="from")
    to_directory: str = Field(alias="to")


class Budgets(_Table):
    build_cost_growth_percent: float | None = None
    max_depth: int | None = Field(default=None, ge=0)
    forbidden_dependencies: list[Dependency] = []


class Scope(_Table):
    """The settings that change what is read from a release."""

    strip_prefix: Names = []
    include: Globs = []
    exclude: Globs = []
    units: Globs = []


class Project(Scope):
    sources: Annotated[
        list[Annotated[Source, BeforeValidator(_as_source)]], BeforeValidator(_as_list)
    ] = []
    releases: Names = []
    skip: Names = []
    order: Literal["version", "listed"] = "version"
    budgets: Budgets = Budgets()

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
    projects: dict[Annotated[str, AfterValidator(_project_name)], Project] = {}

    def project(self, name: str) -> Project:
        """A project that is stored but no longer in the settings has the defaults."""
        return self.projects.get(name) or Project()


def settings_text(home: Home) -> str:
    try:
        return home.settings.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise UsageError(f"{home.settings} is not UTF-8 text. Save it as UTF-8.") from error


def load_settings(home: Home) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(settings_text(home)))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{home.settings} is not valid TOML: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if part != "[key]")
        reason = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            reason = "there is no such setting"
        raise UsageError(f"{home.settings}: {key}: {reason}.") from None
