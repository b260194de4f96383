"""Python waits at its exit for each thread and child that a test left running. This cuts that wait short."""
import atexit
import sys

GRACE_SECONDS = 5
_WAITING = ("_shutdown", "_exit_function")
_cancel = []


def _stop_waiting(_signal, frame):
    while frame and frame.f_code.co_name not in _WAITING:
        frame = frame.f_back
    # Python reports an exception that is raised there, and goes on with the exit code that it already has.
    if frame:
        raise TimeoutError("Loki ended the test runner, which had finished but waited for what a test left running.")


def end_after_grace():
    """The grace begins when the program has run to its end, so nothing that follows the tests is cut off."""
    import signal
    import threading

    def start_timer():
        signal.signal(signal.SIGALRM, _stop_waiting)
        signal.setitimer(signal.ITIMER_REAL, GRACE_SECONDS, GRACE_SECONDS)
        _cancel.append(lambda: signal.setitimer(signal.ITIMER_REAL, 0))

    # Earlier versions have no hook that runs before the wait for threads.
    if sys.version_info >= (3, 9):
        threading._register_atexit(start_timer)


@atexit.register
def _cancel_timer():
    """This is registered first, so it runs last. After that, the signal would kill Python."""
    for cancel in _cancel:
        cancel()
