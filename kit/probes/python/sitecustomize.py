"""Loaded through PYTHONPATH into every Python process of a project's commands."""
import os
import sys


def _start():
    here = os.path.dirname(os.path.abspath(__file__))
    if sys.version_info >= (3, 6):
        import loki_checkout

        loki_checkout.prefer()
        if os.environ.get("LOKI_PROBE") or os.environ.get("LOKI_TRIALS"):
            import loki_probe

            loki_probe.install()
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]

    # This file hides the sitecustomize of the project or of the system, which must still run.
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
