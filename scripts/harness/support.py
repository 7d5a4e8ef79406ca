"""Small things that every driver needs."""

from __future__ import annotations

import os
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]

T = TypeVar("T")


class CommandFailed(Exception):
    """A program ended with an error. The message holds its output."""


def run(command: Sequence[str | Path], **options: Any) -> str:
    """Runs a program and returns its standard output."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **options)
    if done.returncode != 0:
        words = " ".join(str(word) for word in command)
        raise CommandFailed(f"{words} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return str(done.stdout)


def wait_until(condition: Callable[[], T | None], timeout: float = 30, interval: float = 0.05) -> T:
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still {result!r} after {timeout} s")
        time.sleep(interval)
    return result


def free_port() -> int:
    """A loopback TCP port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def data_dir() -> Path | None:
    """The optional corpus of real inputs: $EPICENTER_DATA, else shared/data beside or above the checkout."""
    named = os.environ.get("EPICENTER_DATA")
    places = [Path(named)] if named else [parent / "shared" / "data" for parent in ROOT.parents]
    return next((place for place in places if place.is_dir()), None)
