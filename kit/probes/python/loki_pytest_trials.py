"""Tries mutants in pytest. A test runs again with its function-scoped fixtures, and no reporter hears of it."""
from loki_trials import Trials

_REPORTING = ("pytest_runtest_logstart", "pytest_runtest_logreport", "pytest_runtest_logfinish", "pytest_exception_interact")
_PHASES = ("pytest_runtest_setup", "pytest_runtest_call", "pytest_runtest_teardown")


def try_mutants_in(config):
    """Stands between pytest and all its plugins, so that each run gets its own timeout, event loop and warning filters."""
    manager = config.pluginmanager
    manager._inner_hookexec = _Hooks(manager._inner_hookexec, Trials()).call


class _Hooks:
    def __init__(self, call_plugins, trials):
        self.call_plugins = call_plugins
        self.trials = trials
        # The reports of the run that is under way, or None between tests.
        self.reports = None
        self.is_trial = False

    def call(self, hook, methods, arguments, *rest):
        # Before version 1, pluggy passes the hook and not its name.
        name = getattr(hook, "name", hook)

        def proceed():
            return self.call_plugins(hook, methods, arguments, *rest)

        if self.reports is None:
            return self.run_item(arguments["item"], proceed) if name == "pytest_runtest_protocol" else proceed()
        if name == "pytest_runtest_logreport":
            self.reports.append(arguments["report"])
        if self.is_trial and name in _REPORTING:
            return []
        return _without_ending_session(proceed) if self.is_trial and name in _PHASES else proceed()

    def run_item(self, item, protocol):
        if self.trials.are_over():
            return True
        doctest = getattr(item, "dtest", None)
        names = dict(doctest.globs) if doctest else None
        options = item.config.option

        def run_first():
            reports = self.reports_of(protocol, False)
            return all(report.passed and not hasattr(report, "wasxfail") for report in reports)

        def run_again():
            if doctest:
                doctest.globs = dict(names)
            # A test method gets a new instance of its class.
            if vars(item).pop("_instance", None) is not None:
                item._obj = None
            # The usual style of traceback takes longer to make than most tests take to run.
            style, options.tbstyle = getattr(options, "tbstyle", "auto"), "native"
            try:
                return not any(report.failed for report in self.reports_of(protocol, True))
            finally:
                options.tbstyle = style

        file = str(getattr(item, "path", None) or item.fspath)
        _keeping_shared_fixtures(item, lambda: self.trials.run_test(file, run_first, run_again))
        return True

    def reports_of(self, protocol, is_trial):
        self.reports, self.is_trial = [], is_trial
        try:
            protocol()
            return self.reports
        finally:
            self.reports, self.is_trial = None, False


def _without_ending_session(phase):
    import pytest

    try:
        return phase()
    except (KeyboardInterrupt, pytest.exit.Exception) as error:
        raise AssertionError("A mutant tried to end the session.") from error


def _keeping_shared_fixtures(item, run):
    """The last test of a class or a module tears their fixtures down. That waits until all its runs are over."""
    from _pytest.runner import CallInfo

    state = item.session._setupstate
    tear_down = state.teardown_exact
    postponed = []

    def tear_down_item(*arguments):
        # The last argument is the next test. Whatever lies above it stays.
        postponed[:] = arguments
        tear_down(*arguments[:-1], item.parent)

    state.teardown_exact = tear_down_item
    try:
        run()
    finally:
        del state.teardown_exact
    call = CallInfo.from_call(lambda: postponed and tear_down(*postponed), "teardown")
    if call.excinfo:
        item.ihook.pytest_runtest_logreport(report=item.ihook.pytest_runtest_makereport(item=item, call=call))
