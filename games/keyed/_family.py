"""A program and all that it started, and whether any of them is at work."""

import psutil

from games.process import Child

_NOT_AT_WORK = (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)


class Family:
    """All of them count, as a wrapper script sleeps while its child works.

    A method raises `psutil.Error` or `OSError` if a process has just ended. Call `forget` then.
    """

    def __init__(self, child: Child) -> None:
        self._child = child
        self._members: list[psutil.Process] = []
        self._cpu_seconds = 0.0

    def has_changed(self) -> bool:
        """List the processes again. The list is known to be whole only once it holds still."""
        before = self._members
        self._members = psutil.Process(self._child.keeper).children(recursive=True)
        return self._members != before

    def forget(self) -> None:
        self._members = []

    def pids(self) -> list[int]:
        """Those that are alive."""
        return [member.pid for member in self._members if member.status() != psutil.STATUS_ZOMBIE]

    def naps(self) -> int:
        """How many times they have gone to sleep."""
        return sum(member.num_ctx_switches().voluntary for member in self._members)

    def is_computing(self) -> bool:
        if psutil.LINUX:
            return any(member.status() not in _NOT_AT_WORK for member in self._members)

        # macOS calls every live process running, but counts its time finely.
        before = self._cpu_seconds
        self._cpu_seconds = sum(_cpu_seconds(member) for member in self._members)
        return self._cpu_seconds != before

    def has_just_ended(self) -> bool:
        """Whether the program is gone, though its exit status may still be on the way."""
        return psutil.Process(self._child.pid).status() == psutil.STATUS_ZOMBIE


def _cpu_seconds(process: psutil.Process) -> float:
    user, system, *_ = process.cpu_times()
    return user + system
