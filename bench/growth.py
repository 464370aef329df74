"""Show how time and memory grow from a generated proof to one ten times its size.

usage: growth.py GENERATOR
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Cost, megabytes_in, run

LARGE = {"real-sized-tree": 500, "chain": 100_000, "tree": 10_000}


def measure(command: str, proof: Path, out: Path) -> tuple[Cost, float]:
    """Return the command's cost, and the megabytes that it read and wrote."""
    return run(["kcfgtool", command, proof, "-o", out], out, times=3), megabytes_in(proof) + megabytes_in(out)


def main(generator: Path) -> None:
    with tempfile.TemporaryDirectory() as directory:
        inputs, out = Path(directory, "in"), Path(directory, "out")
        for shape, size in LARGE.items():
            for n in (size // 10, size):
                subprocess.run([generator, inputs, shape, str(n)], check=True)
            for command in ("minimize", "pushdown"):
                small, small_data = measure(command, inputs / f"{shape}-{size // 10}", out)
                large, large_data = measure(command, inputs / f"{shape}-{size}", out)
                print(
                    f"{command} {shape:<16} {size:>7}: {large.seconds:5.2f} s {large.megabytes:5.0f} MB  "
                    f"growth: data {large_data / small_data:4.1f}x, time {large.seconds / small.seconds:4.1f}x, "
                    f"memory {large.megabytes / small.megabytes:4.1f}x"
                )
            shutil.rmtree(inputs)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
