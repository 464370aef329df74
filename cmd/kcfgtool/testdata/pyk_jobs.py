"""Runs jobs through the real pyk, on all cores, and prints what it saw as JSON."""

import json
import multiprocessing
import sys
from pathlib import Path
from typing import Any

from pyk.kcfg import KCFG
from pyk.kcfg.kcfg import KCFGStore
from pyk.proof import APRProof


def load(path: Path) -> APRProof:
    if path.is_dir():
        return APRProof.read_proof_data(path.parent, path.name)
    return APRProof(path.stem, KCFG.from_json(path.read_text()), [], 1, 2, {})


def save(proof: APRProof, folder: Path) -> None:
    if proof.proof_dir is None:
        (folder / f"{proof.id}.json").write_text(proof.kcfg.to_json())
        return
    proof.proof_dir = folder
    proof.kcfg._kcfg_store = KCFGStore(folder / proof.id / "kcfg")
    proof.write_proof_data()


def run(job: dict[str, Any]) -> dict[str, Any]:
    proof = load(Path(job["path"]))
    seen: dict[str, Any] = {"status": proof.status.name}
    if job["rules"]:
        seen["rules"] = len(proof.kcfg.to_rules())
    if job["minimize"]:
        try:
            proof.minimize_kcfg()
        except (AssertionError, ValueError) as error:
            return {**seen, "crash": repr(error)[:200]}
    if job["save"]:
        save(proof, Path(job["save"]))
    return seen


sys.setrecursionlimit(10**6)  # as pyk's own command does
with multiprocessing.get_context("fork").Pool() as pool:
    print(json.dumps(pool.map(run, json.loads(sys.argv[1]), chunksize=1)))
