"""Listens to the result object of the outermost suite, so that any runner built on unittest reports."""
import functools
import os
import re
import sys

from loki_report import Report
from loki_unittest_trials import try_mutants_in


def attach(unittest):
    start_program, run_suite = unittest.TestProgram.__init__, unittest.TestSuite.run
    loading = []

    @functools.wraps(start_program)
    def start(self, *args, **kwargs):
        # Claimed before the tests are loaded, as an import can end the process.
        report = Report.claim()
        if not report:
            return start_program(self, *args, **kwargs)
        loading.append(report)
        report.begin()
        try:
            return start_program(self, *args, **kwargs)
        finally:
            del loading[:]
            report.release()

    @functools.wraps(run_suite)
    def run(self, result, *args, **kwargs):
        report = loading.pop() if loading else Report.claim()
        if not report:
            return run_suite(self, result, *args, **kwargs)
        report.begin()
        if report.only is not None:
            _narrow(unittest, self, report)
        _listen(result, report)
        if os.environ.get("LOKI_TRIALS"):
            try_mutants_in(unittest, self, lambda test: _locate(test)[0])
        try:
            outcome = run_suite(self, result, *args, **kwargs)
            if not result.shouldStop or (report.bail and not result.wasSuccessful()):
                report.end()
            return outcome
        finally:
            for name in _HEARD:
                vars(result).pop(name, None)
            report.release()

    unittest.TestProgram.__init__, unittest.TestSuite.run = start, run


def _left_out():
    """Stands in for the tests that were not asked for, as a run of no tests is an error."""


def _narrow(unittest, suite, report):
    def prune(inner):
        for test in inner._tests:
            if isinstance(test, unittest.BaseTestSuite):
                prune(test)
        inner._tests = [
            test for test in inner._tests if isinstance(test, unittest.BaseTestSuite) or report.wants(_locate(test)[0])
        ]

    prune(suite)
    if suite.countTestCases() == 0:
        suite.addTest(unittest.FunctionTestCase(_left_out))


def _file_of(module):
    loaded = getattr(sys.modules.get(module), "__file__", None)
    if loaded:
        return os.path.abspath(loaded)
    stems = [os.path.join(os.path.abspath(entry), *module.split(".")) for entry in sys.path]
    files = [stem + ending for stem in stems for ending in (".py", os.sep + "__init__.py")]
    return next((file for file in files if os.path.isfile(file)), None)


def _failed_module(test):
    # A module that was named on the command line is known by the last part of its name alone.
    name = test._testMethodName
    named = [re.sub(r"\.py$", "", argument).replace(os.sep, ".") for argument in sys.argv[1:]]
    dotted = [re.match(r"(.+\.%s)(\.|$)" % re.escape(name), argument) for argument in named]
    return _file_of(name) or next((_file_of(match.group(1)) for match in dotted if match), None)


def _locate(test):
    """A test's file, and its titles."""
    kind = type(test)
    if kind.__module__ == "unittest.loader":
        file = _failed_module(test)
        return file, [] if file else [test._testMethodName]
    if kind.__name__ == "_ErrorHolder":
        fixture, _, owner = test.description.rstrip(")").partition(" (")
        if fixture.endswith("Module"):
            return _file_of(owner), []
        module, _, name = owner.rpartition(".")
        return _file_of(module), [name, fixture]
    if hasattr(test, "_dt_test"):
        return test._dt_test.filename and os.path.abspath(test._dt_test.filename), [test._dt_test.name]
    if hasattr(test, "_testFunc"):
        return _file_of(test._testFunc.__module__), [test._testFunc.__name__]
    return _file_of(kind.__module__), [kind.__name__, getattr(test, "_testMethodName", str(test))]


def _describe(error):
    import traceback

    frames = traceback.extract_tb(error[2])
    own = [frame for frame in frames if os.sep + "unittest" + os.sep not in frame.filename]
    text = "".join(traceback.format_exception_only(error[0], error[1]))
    if "Failed to import test module" in text:
        lines = text.strip().splitlines()
        return "\n".join(lines[-1:] + lines[-4:-1])
    return text + "".join(traceback.format_list(own[-1:]))


_HEARD = {
    "startTest": lambda: None,
    "addSuccess": lambda: ("pass",),
    "addError": lambda error: ("fail", _describe(error)),
    "addFailure": lambda error: ("fail", _describe(error)),
    "addSkip": lambda reason: ("skip", str(reason)),
    "addExpectedFailure": lambda error: ("skip", "expected to fail"),
    "addUnexpectedSuccess": lambda: ("fail", "It is marked as an expected failure, and passed."),
    "addSubTest": lambda part, error: error and ("fail", "%s %s" % (part._subDescription(), _describe(error))),
}


def _listen(result, report):
    # Stopping at an old failure would hide a new one.
    result.failfast = report.bail
    started = [0]

    def listener(name, original):
        def hear(test, *args, **kwargs):
            whole = test.test_case if type(test).__name__ == "_SubTest" else test
            if getattr(whole, "_testFunc", None) is not _left_out:
                started[0] += name == "startTest"
                file, path = _locate(whole)
                key = "%d %s %s" % (started[0], file, path)
                outcome = _HEARD[name](*args, *kwargs.values())
                if outcome:
                    report.result(key, file, path, *outcome)
                else:
                    report.start(key, file, path)
            return original(test, *args, **kwargs)

        return hear

    for name in _HEARD:
        if hasattr(result, name):
            setattr(result, name, listener(name, getattr(result, name)))
