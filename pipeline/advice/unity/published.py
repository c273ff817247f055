"""The planner for a release that the warehouse shows."""

from doxtrend.pipeline.advice.question import Question
from doxtrend.pipeline.advice.survey import Survey, obstacle_in
from doxtrend.pipeline.advice.unity.evidence import Evidence
from doxtrend.pipeline.advice.unity.planner import Offered, Planner
from doxtrend.pipeline.advice.unity.work import OFFERED
from doxtrend.pipeline.database.connection import OF_RELEASE, rows
from doxtrend.pipeline.database.releases import published_release
from doxtrend.pipeline.store.recent_commits import recent_commits
from doxtrend.pipeline.weights.profile import load_profile


def planner_for(question: Question, evidence: Evidence | None = None) -> Planner | str:
    """Returns words in its place where the release can get no advice."""
    placed = published_release(question.home, question.key)
    release = placed.load()
    if question.facts["build_bytes"] is None:
        return "its bytes are unknown"
    if obstacle := obstacle_in(release):
        return obstacle
    survey = Survey.of(release, load_profile(placed.profile))
    queries = (f"from {table.name} {OF_RELEASE} order by all" for table in OFFERED)
    offered = Offered(*(rows(question.connection, q, **question.key._asdict()) for q in queries))
    return Planner(survey, offered, recent_commits(placed, survey.facts.codebase.index), evidence)
