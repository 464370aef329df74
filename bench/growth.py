"""Show how CPU time and memory grow from a generated proof to one ten times its size.

usage: growth.py GENERATOR [SHAPE...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Cost, commands_on, megabytes_in, run

LARGE = {
    "real-sized-tree": 500,
    "chain": 100_000,
    "tree": 10_000,
    "subproofs": 1000,
    "map": 12_000,
    "constraints": 10_000,
    "ladder": 400,
    "new-variables": 5000,
}
PUSHDOWN_FLAGS = {"ladder": ["--no-minimize"], "new-variables": ["--merge-open"]}


def measure(generator: Path, shape: str, size: int) -> dict[str, tuple[Cost, float]]:
    """Return each command's cost, and the megabytes of the proofs that it read and wrote."""
    with tempfile.TemporaryDirectory() as directory:
        scratch, out, pushed = (Path(directory, name) for name in ("in", "out", "pushed"))
        subprocess.run([generator, scratch, shape, str(size)], check=True)
        return {
            str(command[1]): (
                run(command, out, times=3),
                sum(megabytes_in(path) for path in command if isinstance(path, Path)),
            )
            for command in commands_on(
                scratch / f"{shape}-{size}", out, pushed, *PUSHDOWN_FLAGS.get(shape, []), whole_folder=True
            )
        }


def main(generator: Path, shapes: list[str]) -> None:
    for shape in shapes or LARGE:
        size = LARGE[shape]
        smaller = measure(generator, shape, size // 10)
        for command, (large, large_data) in measure(generator, shape, size).items():
            small, small_data = smaller[command]
            print(
                f"{shape:<16} {size:>6} {command:<8} {large.cpu_seconds:5.2f} s {large.megabytes:5.0f} MB  "
                f"growth: data {large_data / small_data:4.1f}x, CPU {large.cpu_seconds / small.cpu_seconds:4.1f}x, "
                f"memory {large.megabytes / small.megabytes:4.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
