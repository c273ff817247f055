import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.harness import SAMPLE, build

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, which the tests' processes would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup does the same with this one.

# `make quick` runs these modules.
QUICK = {
    "test_advice_rules",
    "test_history",
    "test_metrics",
    "test_readers",
    "test_settings",
    "test_migration",
    "test_scanner",
}
WITH_DAGSTER = {
    f"test_{name}" for name in ("assets", "automation", "crashes", "docs", "migration", "run", "ui")
}
# These start browsers, servers, daemons or clusters, or kill doxtrend.
SLOW = {
    f"test_{name}"
    for name in ("automation", "cluster", "crashes", "passing_faults", "remote", "ui")
} | {"test_report", "test_report_actions"}
TOO_SLOW = {"test_metrics_equal_brute_force", "test_any_order_of_arrival_gives_the_same_tables"}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem in SLOW or "corpus" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
        if item.path.stem in QUICK and item.name not in TOO_SLOW:
            item.add_marker(pytest.mark.quick)


@pytest.fixture(autouse=True)
def records_of_dagster(request, monkeypatch):
    """Dagster takes seconds to record a run, so only the tests of that wait for it."""
    if request.path.stem not in WITH_DAGSTER and not request.node.get_closest_marker("dagster"):
        monkeypatch.setattr(
            "doxtrend.assets.launch.materialise", lambda run: run.start_reports().write()
        )


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("DOXTREND_CORPUS"):
        pytest.skip("DOXTREND_CORPUS is not set")
    return Path(os.environ["DOXTREND_CORPUS"]).resolve()


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """A home with the sample, which tests only read."""
    home = tmp_path_factory.mktemp("sample")
    build(home, SAMPLE, "kestrel")
    return home
