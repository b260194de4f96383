"""A plugin for pytest. PYTEST_PLUGINS would crash a run whose script sets its own PYTHONPATH, so it registers itself."""
import functools
import os

from loki_pytest_trials import try_mutants_in
from loki_report import Report
from loki_start import add_argument

NO_TESTS_COLLECTED = 5


def attach(module):
    get_config = module.get_config

    @functools.wraps(get_config)
    def with_plugin(*args, **kwargs):
        config = get_config(*args, **kwargs)
        report = Report.claim()
        if report:
            config.pluginmanager.register(Plugin(report), "loki")
            config.add_cleanup(report.release)
        # The workers of xdist try mutants too, though only their controller reports.
        if os.environ.get("LOKI_TRIALS"):
            try_mutants_in(config)
        return config

    module.get_config = with_plugin


def _describe(outcome):
    lines = outcome.longreprtext.splitlines()
    telling = [line[1:].strip() for line in lines if line.startswith("E ")]
    return "\n".join(telling + lines[-1:] if telling else lines)


class Plugin:
    def __init__(self, report):
        self.report = report
        self.root = ""
        self.files = {}
        self.was_cut_short = False

    def locate(self, nodeid):
        address, bracket, parameters = nodeid.partition("::")[2].partition("[")
        path = address.split("::") if address else []
        if bracket and path:
            path[-1] += bracket + parameters
        file = self.files.get(nodeid) or os.path.join(self.root, nodeid.partition("::")[0])
        return nodeid, file, path

    def pytest_sessionstart(self, session):
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)
        # Stopping at an old failure would hide a new one.
        session.config.option.continue_on_collection_errors = True
        session.config.option.maxfail = int(self.report.bail)
        if session.config.pluginmanager.hasplugin("_cov"):
            add_argument(self.report.probe, "--no-cov")
        self.report.begin()

    def pytest_collectstart(self, collector):
        # A file that was not asked for is not even imported, unless the command names single tests.
        file = self.locate(collector.nodeid)[1]
        is_module = os.path.isfile(file) and not file.endswith("__init__.py")
        if is_module and not self.report.wants(file) and not any("::" in word for word in collector.config.args):
            collector.collect = list

    def pytest_collection_modifyitems(self, items):
        self.files = {item.nodeid: str(getattr(item, "path", None) or item.fspath) for item in items}
        items[:] = [item for item in items if self.report.wants(self.files[item.nodeid]) and not self.assume(item)]

    def assume(self, item):
        """Reports a test as passed if Loki only wants to know that it is there."""
        key, file, path = self.locate(item.nodeid)
        is_assumed = (file, *path) in self.report.assumed
        if is_assumed:
            self.report.result(key, file, path, "pass")
        return is_assumed

    def pytest_collectreport(self, report):
        key, file, path = self.locate(report.nodeid)
        if not report.passed:
            self.report.result(key, file, path, "fail" if report.failed else "skip", _describe(report))

    def pytest_runtest_logstart(self, nodeid):
        self.report.start(*self.locate(nodeid))

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.report.result(*self.locate(report.nodeid), "fail", _describe(report))
        elif report.skipped or hasattr(report, "wasxfail"):
            self.report.result(*self.locate(report.nodeid), "skip")
        elif report.passed and report.when == "call" and not hasattr(report, "context"):
            self.report.result(*self.locate(report.nodeid), "pass")

    def pytest_keyboard_interrupt(self):
        self.was_cut_short = True

    def pytest_sessionfinish(self, session, exitstatus):
        if exitstatus == NO_TESTS_COLLECTED:
            session.exitstatus = 0
        if not self.was_cut_short:
            self.report.end()
