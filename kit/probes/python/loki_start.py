"""Records how this process was started, through kit/probes/runner-start.cjs."""
import json
import os
import sys
import time

# Read when Python starts, before the program can change them. Before 3.10, Python does not keep its arguments.
_ARGUMENTS = getattr(sys, "orig_argv", [])[1:]
_START = {"env": dict(os.environ), "pid": os.getpid(), "parent": os.getppid(), "ms": time.time() * 1000}
try:
    _FOLDER = os.getcwd()
except FileNotFoundError:
    _FOLDER = None


def _file_of(probe):
    return os.path.join(probe["reports"], "start-%d" % _START["pid"])


def record_start(probe):
    if not probe.get("recorder") or not _ARGUMENTS or os.path.exists(_file_of(probe)):
        return
    import subprocess

    start = dict(_START, runner="python", words=[sys.executable] + _ARGUMENTS, folder=_FOLDER)
    subprocess.run(probe["recorder"] + [probe["reports"]], input=json.dumps(start).encode(), env={}, check=True)


def add_argument(probe, word):
    """Adds an argument for the direct start of this runner."""
    if os.path.exists(_file_of(probe)):
        with open(_file_of(probe), "a") as record:
            record.write(json.dumps(word) + "\n")
