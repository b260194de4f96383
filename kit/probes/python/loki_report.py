"""Writes one run's results, in the format that src/toolchains/shared/runners/events.ts reads."""
import json
import os
import time

from loki_linger import end_after_grace
from loki_start import record_start

# Tests replace these, and may run on a fake file system.
_write, _dumps = os.write, json.dumps


class Report:
    @classmethod
    def claim(cls):
        """None in a run that a test started. Until `release`, whatever this process starts is such a run."""
        return cls() if os.environ.get("LOKI_PROBE") else None

    def __init__(self):
        probe = json.loads(os.environ["LOKI_PROBE"])
        record_start(probe)
        self.probe = probe
        self.only = probe.get("only")
        self.assumed = _read_tests(probe["assumed"]) if probe.get("assumed") else set()
        self.bail = bool(probe.get("bail"))
        self._pid = os.getpid()
        self._file = os.path.join(probe["reports"], "events-%020d-%d" % (time.time() * 1e6, self._pid))
        self._descriptor = None
        self._withdrawn = _set_variables(probe["restore"])

    def release(self):
        _set_variables(self._withdrawn)

    def wants(self, file):
        return self.only is None or file is None or os.path.realpath(file) in self.only

    def begin(self):
        if self._descriptor is None:
            self._descriptor = os.open(self._file, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._add(event="begin")

    def start(self, key, file, path):
        self._add(event="test", key=key, file=file, path=path)

    def result(self, key, file, path, status, message=""):
        self._add(event="test", key=key, file=file, path=path, status=status, message=message)

    def end(self):
        self._add(event="end")
        end_after_grace()

    def _add(self, **event):
        if self._descriptor is not None and os.getpid() == self._pid:
            _write(self._descriptor, (_dumps(event) + "\n").encode())


def _read_tests(file):
    """Each test is its file, and then its titles."""
    with open(file, encoding="utf-8") as listing:
        return {tuple(test) for test in json.load(listing)}


def _set_variables(values):
    before = {name: os.environ.get(name) for name in values}
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    return before
