"""The switches in mutated Python, and what they note of the test that is running."""
import os

from loki_folder import Folder

_CONSTANTS = {type(None): "'mutant'", int: "7919", float: "7919.5", str: "'mutant'", bytes: "b'mutant'"}
# For each kind of collection, an empty one and one that is not.
_COLLECTIONS = {list: ("[]", "[7919]"), dict: ("{}", "{'mutant': 7919}"), set: ("set()", "{7919}"), tuple: ("()", "(7919,)")}
_LONGEST_UNPACKED = 8


def _constant_for(value, is_computed=False, is_part=False):
    """It is of the same kind, so that a test which only asks for "some number" does not notice it."""
    kind = type(value)
    if kind is bool:
        return str(not value)
    if kind is tuple and 1 < len(value) <= _LONGEST_UNPACKED and not is_part:
        return "(%s)" % ", ".join(_constant_for(part, is_part=True) for part in value)
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind][not value and not is_computed]
    # `None` would be noticed by a test that only asks for "not None".
    return _CONSTANTS.get(kind, "object()")


class EndlessLoop(BaseException):
    """It is no Exception, so that the code under test does not catch it."""


class Run:
    """One run of one test."""

    def __init__(self, most_visits=float("inf")):
        self.reached = set()
        self.visits = 0
        self.most_visits = most_visits


class _Nothing:
    """A loop over this has no round, and a `with` of it catches no error."""

    def __iter__(self):
        return iter(())

    async def __aiter__(self):
        for item in ():
            yield item

    def __enter__(self):
        return None

    def __exit__(self, *error):
        return False


class Switches:
    nothing = _Nothing()

    def __init__(self, place):
        self.folder = Folder(place)
        self.constants = self.folder.on()
        self.on = set(self.constants)
        self.logged = set()
        self.run = None

    def is_on(self, id):
        run = self.run
        if run:
            run.reached.add(id)
            run.visits += 1
            if run.visits > run.most_visits:
                raise EndlessLoop()
        elif id not in self.logged:
            self.logged.add(id)
            self.folder.log("ran", [id])
        return id in self.on

    def value_of(self, id, value, is_computed):
        if id in self.on:
            return eval(self.constants.get(id) or "None", {})
        if id not in self.constants:
            self.constants[id] = _constant_for(value, is_computed)
            self.folder.log("constant", [id], self.constants[id])
        return value

    def leave_run(self):
        """What a forked child reaches cannot be noted in its parent's run, so the child logs it."""
        self.run = None


_opened = []


def open_at(place):
    """All the mutated files of a process share one set of switches."""
    if not _opened:
        _opened.append(Switches(os.environ.get("LOKI_MUTANTS") or place))
        os.register_at_fork(after_in_child=_opened[0].leave_run)
    return _opened[0]
