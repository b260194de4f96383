"""Decides which mutants to try with one test, and judges the results, as ../mutants/trials.cjs does. It knows no runner."""
import contextlib
import os
import threading
import time
from signal import ITIMER_VIRTUAL, SIGVTALRM, setitimer, signal

from loki_switches import EndlessLoop, Run, open_at

# Tools that freeze time replace every variable of a module that holds a clock. They do not look into a tuple.
_CLOCKS = (time.time, time.monotonic)
# A mutant that has survived this many tests will probably survive all, so such mutants are tried together.
LIKELY_SURVIVOR = 3
# A flaky test fails by chance, so a failure counts only if it repeats. It must come twice, and up to MOST_FAILURES times
# if the test is quick or has been seen to flake.
MOST_FAILURES = 8
QUICK_SECONDS = 0.04


def _end_loop(_signal, _frame):
    raise EndlessLoop()


@contextlib.contextmanager
def _processor_limit(seconds):
    """Ends a loop that has no switch in it. It counts processor time, so a busy machine does not look like a hang."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal(SIGVTALRM, _end_loop)
    setitimer(ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        setitimer(ITIMER_VIRTUAL, 0)
        signal(SIGVTALRM, before)


class Trials:
    def __init__(self):
        self.switches = open_at(os.environ["LOKI_TRIALS"])
        self.folder = self.switches.folder
        self.deadline, self.todo = self.folder.todo()
        self.checkout = os.environ.get("LOKI_CHECKOUT", "") + os.sep
        self.survivals = {}

    def are_over(self):
        """Once every mutant is killed, the remaining tests have nothing to tell."""
        return bool(self.todo) and all(map(self.folder.is_killed, self.todo))

    def run_test(self, file, run_first, run_again):
        """Runs a test, and then again for the mutants that it reached. Both functions return whether it passed."""
        # A runner that a test starts must try no mutants, as its failures are not the project's.
        place = os.environ.pop("LOKI_TRIALS", None)
        try:
            first, start = Run(), _CLOCKS[1]()
            if self._observe(run_first, [], first):
                test = _Test(self, run_again, first, _CLOCKS[1]() - start)
                survivors, untried = test.try_mutants()
            else:
                survivors, untried = [], first.reached
            is_known = file is not None and file.startswith(self.checkout)
            self.folder.log("ran", survivors, file[len(self.checkout):] if is_known else "")
            # These may have filled a cache or a shared fixture, which the tests of any file can read.
            self.folder.log("ran", untried)
        finally:
            if place:
                os.environ["LOKI_TRIALS"] = place

    def _observe(self, run_test, ids, run):
        self.switches.on, self.switches.run = set(ids), run
        try:
            return run_test()
        finally:
            self.switches.on, self.switches.run = set(), None

    def trial(self, run_again, ids, first, seconds):
        """Whether the test passes with these switches on, and the switches that it reaches."""
        run = Run(most_visits=100000 + 100 * first.visits)
        self.folder.log("trying", ids or [0], round(6000 + 10000 * seconds))
        try:
            with _processor_limit(1 + 10 * seconds):
                passed = self._observe(run_again, ids, run)
        except (EndlessLoop, KeyboardInterrupt, SystemExit):
            passed = False
        self.folder.log("tried", ids or [0])
        return passed, run.reached


class _Test:
    def __init__(self, trials, run_again, first, seconds):
        self.trials = trials
        self.reached = sorted(first.reached)
        self.run = lambda ids: trials.trial(run_again, ids, first, seconds)
        self.has_flaked = False

    def run_until_sure(self, ids):
        """Gives the first run that passes, or else the first run. Mutants that fail together are later tried alone."""
        started = _CLOCKS[1]()
        passed, reached = self.run(ids)
        if passed or len(ids) > 1 or ids[0] not in reached:
            return passed, reached
        for failures in range(1, MOST_FAILURES):
            if failures > 1 and not self.has_flaked and _CLOCKS[1]() - started > QUICK_SECONDS:
                break
            passed, reached_again = self.run(ids)
            if passed:
                self.has_flaked = True
                return True, reached_again
        return False, reached

    def try_mutants(self):
        """Returns the mutants that survived, and those that this test could not judge."""
        folder, survivals, todo = self.trials.folder, self.trials.survivals, self.trials.todo
        wanted = [id for id in self.reached if id in todo and not folder.is_killed(id)]
        likely = [id for id in wanted if survivals.get(id, 0) >= LIKELY_SURVIVOR]
        groups = [[id] for id in wanted if id not in likely] + [likely]
        survivors, untried = [], [id for id in self.reached if id not in todo]
        is_sound = True
        for ids in filter(None, groups):
            if not is_sound or _CLOCKS[0]() > self.trials.deadline:
                untried += ids
                continue
            passed, reached = self.run_until_sure(ids)
            if passed:
                tried = [id for id in ids if id in reached]
                hidden = [id for id in ids if id not in reached]
                survivals.update({id: survivals.get(id, 0) + 1 for id in tried})
                folder.log("survived", tried)
                survivors += tried
                # Another mutant kept these from running, or else a cache did.
                if tried:
                    groups.append(hidden)
                else:
                    untried += hidden
                continue
            # A test may fail only because it ran twice, or because a mutant left something behind.
            is_sound, _ = self.run([])
            if len(ids) > 1:
                groups += [ids[: len(ids) // 2], ids[len(ids) // 2 :]]
            elif is_sound and ids[0] in reached:
                folder.mark_killed(ids[0])
                folder.log("killed", ids)
            else:
                untried += ids
        return survivors, untried
