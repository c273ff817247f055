import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The tests are spread over the cores, so the threads of these libraries would only compete.
os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")

from tests.support.harness import SAMPLE, SAMPLE_SETTINGS, build, configure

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
# These start browsers, servers, Dagster's runs or clusters, or kill doxtrend.
SLOW = {
    *("test_assets", "test_automation", "test_cluster", "test_crashes", "test_night"),
    *("test_passing_faults", "test_remote", "test_report", "test_report_actions", "test_ui"),
}
WITH_WORKERS = {"test_pool", "test_run", "test_safety", "test_scale", *SLOW}


def pytest_collection_modifyitems(items):
    gc.freeze()  # No collection need look at all the imported modules again.
    gc.set_threshold(50_000)
    for item in items:
        if item.path.stem in SLOW or "corpus" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
        if item.path.stem in QUICK and not item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.quick)


@pytest.fixture(autouse=True)
def records_of_dagster(request, monkeypatch):
    """Dagster takes seconds to record a run, so only the tests of that wait for it."""
    if request.path.stem not in WITH_DAGSTER and not request.node.get_closest_marker("dagster"):
        monkeypatch.setattr(
            "doxtrend.assets.jobs.materialise", lambda run: run.start_reports().write()
        )


@pytest.fixture(autouse=True)
def workers(request, monkeypatch):
    """Each worker takes a second to start, so the other tests work in their own process."""
    if request.path.stem not in WITH_WORKERS and "corpus" not in request.fixturenames:
        monkeypatch.setattr("doxtrend.pipeline.system.workers._usable_cores", lambda: 1)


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
    configure(home, SAMPLE_SETTINGS)
    build(home, SAMPLE, "kestrel")
    return home
