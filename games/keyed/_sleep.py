"""What a sleeping program is waiting for: a key, or something else. Only Linux tells."""

import os
import platform
import re
import struct
from enum import Enum, auto
from pathlib import Path


class Sleep(Enum):
    FOR_A_KEY = auto()  # perhaps with a time limit, which may be how the program pauses
    PAUSE = auto()  # no key could end it
    UNKNOWN = auto()  # as for a setgid program, which only root may look into


# The system calls in which a thread can sleep, by their numbers on each kind of processor.
_CALLS = {
    "x86_64": {
        "poll": (7, 271),
        "select": (23, 270),
        "epoll": (232, 281, 441),
        "read": (0, 19),
        "sleep": (35, 230),
        "wait for a child": (61, 247),
        "wait for a thread": (202,),
    },
    "aarch64": {
        "poll": (73,),
        "select": (72,),
        "epoll": (22, 441),
        "read": (63, 65),
        "sleep": (101, 115),
        "wait for a child": (95, 260),
        "wait for a thread": (98,),
    },
}
_POLL_ENTRY = struct.Struct("ihh")  # a descriptor, the events wanted and those that came
_OWN_TERMINAL = "/dev/tty"


def what_for(pids: list[int], terminal: str) -> Sleep:
    """What these processes wait for. If one thread of one of them wants a key, they all do."""
    if is_being_read(terminal):
        return Sleep.FOR_A_KEY

    sleeps = set()
    for pid in pids:
        for thread in Path(f"/proc/{pid}/task").glob("*"):
            sleeps.add(_sleep_of(thread, terminal))
    if Sleep.FOR_A_KEY in sleeps:
        return Sleep.FOR_A_KEY
    if sleeps == {Sleep.PAUSE}:
        return Sleep.PAUSE
    return Sleep.UNKNOWN


def is_being_read(terminal: str) -> bool:
    """Whether a process is asleep in a read of the terminal. This needs no right to look into it.

    Linux lets in one reader at a time, and turns away a second that will not wait.
    """
    descriptor = os.open(terminal, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        os.read(descriptor, 0)  # takes no key
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


def _sleep_of(thread: Path, terminal: str) -> Sleep:
    """`thread` is its folder in /proc."""
    try:
        number, *arguments = (thread / "syscall").read_text().split()
        if number == "running":  # it has just woken, and wants no key yet
            return Sleep.PAUSE
        call = _name_of(int(number))
        if call is None:
            return Sleep.UNKNOWN
        for descriptor in _watched(thread, call, int(arguments[0], 16), int(arguments[1], 16)):
            if os.readlink(thread / "fd" / str(descriptor)) in (terminal, _OWN_TERMINAL):
                return Sleep.FOR_A_KEY
    except (OSError, struct.error):
        return Sleep.UNKNOWN
    return Sleep.PAUSE


def _name_of(number: int) -> str | None:
    for name, numbers in _CALLS.get(platform.machine(), {}).items():
        if number in numbers:
            return name
    return None


def _watched(thread: Path, call: str, first: int, second: int) -> list[int]:
    """The descriptors whose input would end a call, given the call's first two arguments."""
    if call == "read":
        return [first]
    if call == "poll":
        return _polled(thread, address=first, count=second)
    if call == "select":
        return _selected(thread, count=first, address=second)
    if call == "epoll":
        listing = (thread / "fdinfo" / str(first)).read_text()
        return [int(descriptor) for descriptor in re.findall(r"tfd: *(\d+)", listing)]
    return []


def _polled(thread: Path, address: int, count: int) -> list[int]:
    entries = _memory(thread, address, count * _POLL_ENTRY.size)
    return [descriptor for descriptor, _, _ in _POLL_ENTRY.iter_unpack(entries) if descriptor >= 0]


def _selected(thread: Path, count: int, address: int) -> list[int]:
    if not address:
        return []
    one_bit_each = _memory(thread, address, size=(count + 7) // 8)
    bits = int.from_bytes(one_bit_each, "little")
    return [descriptor for descriptor in range(count) if bits & (1 << descriptor)]


def _memory(thread: Path, address: int, size: int) -> bytes:
    """Only the arguments of a system call are ever read: nothing of the game."""
    with (thread / "mem").open("rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)
