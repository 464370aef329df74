"""Time kcfgtool.pushdown beside pyk's minimize_kcfg(merge=True), in one warm process.

usage: client.py PROOF...

Both get the same heuristic, as a Python callback. In memory, only the call is
timed. From a path, the time runs from the proof on disk to the result on disk.
Only kcfgtool's time includes verifying the result.
"""

from __future__ import annotations

import gc
import logging
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import TypeVar

from pyk.cterm.cterm import CTerm
from pyk.kcfg.semantics import DefaultSemantics
from pyk.proof.reachability import APRProof

import kcfgtool

T = TypeVar("T")
RUNS = 3


class SameOutcome(DefaultSemantics):
    """KEVM's heuristic, without its exception on a symbolic status code."""

    def is_mergeable(self, c1: CTerm, c2: CTerm) -> bool:
        return all(c1.cell(name) == c2.cell(name) for name in ("STATUSCODE_CELL", "PROGRAM_CELL"))


def timed(work: Callable[[], T]) -> tuple[T, float]:
    gc.collect()
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def forget_cells(proof: APRProof) -> None:
    """Drop what the heuristic has cached on the states, which would speed up the next run."""
    for node in proof.kcfg.nodes:
        vars(node.cterm).pop("cells", None)


def compare(source: Path, scratch: Path) -> str:
    semantics = SameOutcome()
    shutil.copytree(source, scratch / source.name)
    proof, reading = timed(lambda: APRProof.read_proof_data(scratch, source.name))
    nodes = len(proof.kcfg.nodes)
    branches = 1 + sum(len(split.targets) - 1 for split in proof.kcfg.splits())

    output = scratch / "out"
    in_memory, from_path = [], []
    for _ in range(RUNS):
        in_memory.append(timed(lambda: kcfgtool.pushdown(proof, mergeable=semantics.is_mergeable))[1])
        forget_cells(proof)
        from_path.append(timed(lambda: kcfgtool.pushdown(source, mergeable=semantics.is_mergeable, output=output))[1])
        shutil.rmtree(output)

    _, merging = timed(lambda: proof.minimize_kcfg(semantics, merge=True))
    _, writing = timed(proof.write_proof_data)
    columns = [(merging, median(in_memory)), (reading + merging + writing, median(from_path))]
    figures = "".join(f"{theirs:9.3f}{ours:9.3f}{theirs / ours:8.1f}x" for theirs, ours in columns)
    return f"{nodes:5}{branches:9}{figures}  {source.name.rpartition('%')[2].partition('(')[0]}"


def main() -> None:
    logging.getLogger("kcfgtool").setLevel(logging.ERROR)
    print(f"{'':14}{'in memory, seconds':>27}{'from a path, seconds':>27}")
    print("nodes branches" + f"{'pyk':>9}{'kcfgtool':>9}{'ratio':>9}" * 2 + "  proof")
    for source in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            print(compare(Path(source), Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
