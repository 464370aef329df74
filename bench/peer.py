"""Do a job on proofs with pyk, and print the seconds that it took, imports aside.

usage: peer.py (pushdown | list) PROOF...
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from pyk.cterm.cterm import CTerm
from pyk.kcfg.kcfg import KCFGStore
from pyk.kcfg.semantics import DefaultSemantics
from pyk.proof.reachability import APRProof


class SameCells(DefaultSemantics):
    """The cells on which kcfgtool's default heuristic wants branches to agree."""

    def is_mergeable(self, c1: CTerm, c2: CTerm) -> bool:
        if c1.is_bottom or c2.is_bottom:
            return False
        return all(c1.try_cell(cell) == c2.try_cell(cell) for cell in ("K_CELL", "STATUSCODE_CELL", "PROGRAM_CELL"))


def push_down(path: Path, out: Path) -> None:
    proof = APRProof.read_proof_data(path.parent, path.name)
    proof.minimize_kcfg(heuristics=SameCells(), merge=True)
    proof.proof_dir = out
    proof.kcfg._kcfg_store = KCFGStore(out / path.name / "kcfg")
    proof.write_proof_data()


def summarize(path: Path, _: Path) -> None:
    """What `kontrol list` does for each proof."""
    str(APRProof.read_proof_data(path.parent, path.name).summary)


def main(job: str, *paths: str) -> None:
    sys.setrecursionlimit(10**6)
    do = {"pushdown": push_down, "list": summarize}[job]
    with tempfile.TemporaryDirectory() as out:
        start, crashes = time.perf_counter(), 0
        for path in paths:
            try:
                do(Path(path), Path(out))
            except (AssertionError, ValueError):  # only the time until the crash counts against pyk
                crashes += 1
        print(json.dumps({"seconds": time.perf_counter() - start, "crashes": crashes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
