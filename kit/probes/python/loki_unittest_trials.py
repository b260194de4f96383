"""Tries mutants in unittest. A copy of the test runs again, with a result object that nobody reports."""
import copy

from loki_trials import Trials

_NO_PASSES = ("errors", "failures", "skipped", "expectedFailures", "unexpectedSuccesses")


def try_mutants_in(unittest, suite, file_of):
    """It wraps `__call__` and not `run`, as frameworks such as Django prepare each test there."""
    trials = Trials()
    running = []

    def with_trials(call):
        def call_with_trials(test, *args, **kwargs):
            if running or len(args) != 1 or kwargs:
                return call(test, *args, **kwargs)
            result = args[0]
            if trials.are_over():
                return result
            unused = copy.copy(test)

            def run_first():
                before = _count_no_passes(result)
                call(test, result)
                return _count_no_passes(result) == before

            def run_again():
                own = unittest.TestResult()
                call(copy.copy(unused), own)
                return own.wasSuccessful()

            running.append(test)
            try:
                trials.run_test(file_of(test), run_first, run_again)
            finally:
                running.pop()
            return result

        return call_with_trials

    for kind in {type(test) for test in _tests_in(unittest, suite)}:
        kind.__call__ = with_trials(kind.__call__)


def _count_no_passes(result):
    return sum(len(getattr(result, name, ())) for name in _NO_PASSES)


def _tests_in(unittest, suite):
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from _tests_in(unittest, test)
        elif isinstance(test, unittest.TestCase):
            yield test
