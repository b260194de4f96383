"""The files through which switches, trials and Loki talk. ../mutants/README.md describes them."""

# Tests replace the functions of `os` and `open`, and may run on a fake file system.
from posix import F_OK, O_APPEND, O_CREAT, O_RDONLY, O_WRONLY, access, close, read, write
from posix import open as open_descriptor


class Folder:
    def __init__(self, place):
        self.place = place

    def log(self, event, ids, detail=""):
        if ids:
            self._append("log", "%s\t%s\t%s\n" % (event, " ".join(map(str, ids)), detail))

    def on(self):
        """The constant of each switch that is on."""
        return {int(id): constant for id, _, constant in (line.partition("\t") for line in self._lines("on"))}

    def todo(self):
        """The deadline in seconds since 1970, and the ids to try."""
        deadline, *ids = [int(line) for line in self._lines("todo")] or [0]
        return deadline / 1000, set(ids)

    def is_killed(self, id):
        return access("%s/killed-%d" % (self.place, id), F_OK)

    def mark_killed(self, id):
        self._append("killed-%d" % id, "")

    def _append(self, name, text):
        # No file stays open, as a process may fork, close its descriptors or be killed.
        descriptor = open_descriptor("%s/%s" % (self.place, name), O_WRONLY | O_CREAT | O_APPEND, 0o666)
        write(descriptor, text.encode("utf-8", "replace"))
        close(descriptor)

    def _lines(self, name):
        file = "%s/%s" % (self.place, name)
        if not access(file, F_OK):
            return []
        descriptor = open_descriptor(file, O_RDONLY)
        content = b"".join(iter(lambda: read(descriptor, 65536), b""))
        close(descriptor)
        return content.decode().splitlines()
