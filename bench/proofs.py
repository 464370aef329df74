"""Time kcfgtool against pyk, and its commands against each other, on real proofs.

usage: proofs.py CORPUS
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import megabytes_in, run, run_once


def against_pyk(name: str, path: Path, proofs: list[Path], out: Path) -> None:
    copy = run(["cp", "-r", path, out], out)
    ours = run(["kcfgtool", "pushdown", path, "-o", out], out)
    with tempfile.TemporaryDirectory() as written:
        cost, output = run_once([sys.executable, Path(__file__).with_name("peer.py"), written, *proofs])
    pyk = json.loads(output)
    print(
        f"{name:<16} pushdown {ours.seconds:6.3f} s  pyk {pyk['seconds']:7.2f} s  "
        f"{pyk['seconds'] / ours.seconds:4.0f}x  cp -r {copy.seconds:5.3f} s  "
        f"memory {ours.megabytes:4.0f} MB against {cost.megabytes:4.0f} MB  pyk crashed on {pyk['crashes']}"
    )


def against_pushdown(name: str, proof: Path, scratch: Path) -> None:
    out, pushed = scratch / "out", scratch / "pushed"
    base = run(["kcfgtool", "pushdown", proof, "-o", pushed], pushed).seconds
    result = pushed / proof.name
    commands: list[list[str | Path]] = [
        ["verify", proof, result],
        ["check", proof],
        ["expand", result, "-o", out],
        ["show", proof],
        ["view", proof, "-o", out / "page.html"],
        ["rules", proof],
    ]
    ratios = [f"{command[0]} {run(['kcfgtool', *command], out).seconds / base:.2f}" for command in commands]
    print(f"{name:<16} time as a share of pushdown's: {', '.join(ratios)}")


def against_startup(out: Path) -> None:
    small = Path(__file__).parents[1] / "testdata/kcfg/cases/merge_basic.json"
    ours = run(["kcfgtool", "pushdown", small, "-o", out / "merged.json"], out, times=21).seconds
    process = run(["kcfgtool", "--version"], out, times=21).seconds
    z3 = run(["z3", "-in"], out, times=21, stdin=b"(push 1)(check-sat)")
    print(
        f"{'two branches':<16} pushdown {ours:6.3f} s  starting kcfgtool {process:.3f} s and Z3 {z3.seconds:.3f} s  "
        f"ratio {ours / (process + z3.seconds):.2f}  (each Z3 adds {z3.megabytes:.0f} MB)"
    )


def main(corpus: Path) -> None:
    folder = corpus / "swapvm"
    proofs = sorted(path.parent for path in folder.glob("*/proof.json"))
    largest = max(proofs, key=megabytes_in)
    summary = corpus / "kontrol" / "cse_f"
    print("SwapVM — © Degensoft Ltd 2025")
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        against_pyk("swapvm folder", folder, proofs, scratch / "out")
        against_pyk("largest proof", largest, [largest], scratch / "out")
        against_pyk("cse_f", summary, [summary], scratch / "out")
        against_pushdown("largest proof", largest, scratch)
        against_pushdown("cse_f", summary, scratch)
        against_startup(scratch / "out")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
