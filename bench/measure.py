"""Run a command and measure it."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float


def run_once(command: Sequence[str | Path], stdin: bytes = b"") -> tuple[Cost, bytes]:
    """Return the wall time and peak resident memory of a command that must succeed, and its output."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        assert process.stdout
        process.stdin.write(stdin)
        process.stdin.close()
        # A child's peak memory starts at its parent's, so keep only the end of the output.
        output = b""
        while chunk := process.stdout.read(1 << 16):
            output = output[-4096:] + chunk
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed: {output!r}")
    unit = 1e6 if os.uname().sysname == "Darwin" else 1e6 / 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss / unit, usage.ru_utime + usage.ru_stime), output


def run(command: Sequence[str | Path], out: Path, times: int = 5, stdin: bytes = b"") -> Cost:
    """Return the median time and the highest memory of some runs. Each finds `out` an empty folder."""
    costs = []
    for _ in range(times):
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        costs.append(run_once(command, stdin)[0])
    cpu_seconds = statistics.median(c.cpu_seconds for c in costs)
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs), cpu_seconds)


def megabytes_in(folder: Path) -> float:
    return sum(os.path.getsize(Path(parent, name)) for parent, _, names in os.walk(folder) for name in names) / 1e6


def commands_on(
    proof: Path, out: Path, pushed: Path, *flags: str, whole_folder: bool = False
) -> list[list[str | Path]]:
    """Return a call of each command on a proof or its folder, which is first pushed down into `pushed`."""
    before, after = (proof.parent, pushed) if whole_folder else (proof, pushed / proof.name)
    run(["kcfgtool", "pushdown", before, "-o", pushed, *flags], pushed, times=1)
    return [
        ["kcfgtool", "pushdown", before, "-o", out, *flags],
        ["kcfgtool", "minimize", before, "-o", out],
        ["kcfgtool", "expand", after, "-o", out],
        ["kcfgtool", "verify", before, after],
        ["kcfgtool", "check", before],
        ["kcfgtool", "explain", before],
        ["kcfgtool", "list", before],
        ["kcfgtool", "gate", before, "--allow", "pending", "--allow", "failed"],
        ["kcfgtool", "diff", before, after],
        ["kcfgtool", "show", before],
        ["kcfgtool", "view", proof, "-o", out / "page.html"],
        ["kcfgtool", "rules", before],
    ]
