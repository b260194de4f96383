"""Notes which lines of the changed files run, in the format that src/toolchains/python/coverage.ts reads."""
import atexit
import json
import os
import sys
import threading

# Tests replace these, and may run on a fake file system.
_open, _write, _close, _dumps, _abspath = os.open, os.write, os.close, json.dumps, os.path.abspath


def install(folder, checkout):
    with open(os.path.join(folder, "files.json"), encoding="utf-8") as listing:
        wanted = {file for file in json.load(listing) if file.endswith(".py")}
    if not wanted:
        return
    log = os.path.join(folder, "python")
    tracers = {}

    def add(**event):
        # At once and with no open file, as a process may fork, close its descriptors or be killed.
        descriptor = _open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        _write(descriptor, (_dumps(event) + "\n").encode())
        _close(descriptor)

    def tracer_for(file):
        _, is_installed, module = file.rpartition("/site-packages/")
        if is_installed:
            for original in wanted:
                if original.endswith("/" + module):
                    add(event="copy", file=original)
        elif file.startswith(checkout + "/") and file.endswith(".py"):
            add(event="loaded")
        if file not in wanted:
            return None
        seen = set()

        def on_line(frame, event, _):
            if event == "line" and frame.f_lineno not in seen:
                seen.add(frame.f_lineno)
                add(event="line", file=file, line=frame.f_lineno)
            return on_line

        return on_line

    def on_call(frame, _event, _argument):
        name = frame.f_code.co_filename
        if name not in tracers:
            tracers[name] = None if name.startswith("<") else tracer_for(_abspath(name))
        return tracers[name]

    @atexit.register
    def finish():
        # Python has one tracer, and coverage.py or a debugger may have taken it.
        if sys.gettrace() is not on_call:
            add(event="displaced")
        sys.settrace(None)

    threading.settrace(on_call)
    sys.settrace(on_call)
