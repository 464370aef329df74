"""Time kcfgtool against pyk, and its commands against each other, on real proofs.

usage: proofs.py CORPUS
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import Cost, commands_on, megabytes_in, run, run_once


def pyk(job: str, *args: Path) -> tuple[Cost, int]:
    """Return the cost of a job in pyk, imports aside, and on how many proofs it crashed."""
    process, output = run_once([sys.executable, Path(__file__).with_name("peer.py"), job, *args])
    result = json.loads(output)
    return Cost(result["seconds"], process.megabytes, process.cpu_seconds), result["crashes"]


def against_pyk(name: str, path: Path, proofs: list[Path], out: Path) -> None:
    copy = run(["cp", "-r", path, out], out)
    ours = run(["kcfgtool", "pushdown", path, "-o", out], out)
    theirs, crashes = pyk("pushdown", *proofs)
    print(
        f"{name:<16} pushdown {ours.seconds:6.3f} s  pyk {theirs.seconds:7.2f} s  "
        f"{theirs.seconds / ours.seconds:4.0f}x  cp -r {copy.seconds:5.3f} s  "
        f"memory {ours.megabytes:4.0f} MB against {theirs.megabytes:4.0f} MB  pyk crashed on {crashes}"
    )


def listing(name: str, folder: Path, proofs: list[Path], out: Path) -> None:
    ours, theirs = run(["kcfgtool", "list", folder], out).seconds, pyk("list", *proofs)[0].seconds
    print(f"{name:<16} list     {ours:6.3f} s  pyk {theirs:7.2f} s  {theirs / ours:4.0f}x")


def against_pushdown(name: str, proof: Path, scratch: Path) -> None:
    out = scratch / "out"
    times = {command[1]: run(command, out).seconds for command in commands_on(proof, out, scratch / "pushed")}
    base = times.pop("pushdown")
    ratios = [f"{command} {seconds / base:.2f}" for command, seconds in times.items()]
    print(f"{name:<16} time as a share of pushdown's: {', '.join(ratios)}")


def processor_times(name: str, folder: Path, scratch: Path) -> None:
    """Compare CPU times, Z3's included. Unlike wall times they hold on a busy machine."""
    out, pushed = scratch / "out", scratch / "pushed"
    run(["kcfgtool", "pushdown", folder, "-o", pushed], pushed, times=1)
    commands: dict[str, list[str | Path]] = {
        "pushdown": ["kcfgtool", "pushdown", folder, "-o", out],
        "--drop-logs": ["kcfgtool", "pushdown", folder, "-o", out, "--drop-logs"],
        "cp -r": ["cp", "-r", folder, out],
        "list": ["kcfgtool", "list", folder],
        "gate": ["kcfgtool", "gate", folder, "--allow", "pending"],
        "diff": ["kcfgtool", "diff", folder, folder],
        "diff pushed": ["kcfgtool", "diff", folder, pushed],
    }
    for title, command in commands.items():
        seconds = run(command, out).cpu_seconds
        print(f"{name:<16} {title:<12} CPU {seconds:5.2f} s  writes {megabytes_in(out):4.0f} MB")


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
        listing("swapvm folder", folder, proofs, scratch / "out")
        processor_times("swapvm folder", folder, scratch)
        against_pushdown("largest proof", largest, scratch)
        against_pushdown("cse_f", summary, scratch)
        against_startup(scratch / "out")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
