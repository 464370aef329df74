"""pyk's APRProof as JSON, and around a new graph."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyk.kcfg.kcfg import KCFG, KCFGStore
from pyk.proof.proof import Proof
from pyk.proof.reachability import APRProof

from ._graphs import write_graph
from ._results import InputError, Json
from ._terms import TermTable


def write_proof(proof: APRProof, subproofs: Iterable[Proof[Any, Any]], terms: TermTable) -> Json:
    """Write a proof with some of its subproofs, and all of theirs. Logs stay behind: they mean nothing to a verdict."""
    subproofs = list(subproofs)
    seen: set[str] = set()
    dependencies: list[Json] = []

    def visit(subproof: Proof[Any, Any]) -> None:
        if subproof.id not in seen:
            seen.add(subproof.id)
            for dependency in subproof.subproofs:
                visit(dependency)
            dependencies.append(_write_record(subproof, terms) if isinstance(subproof, APRProof) else subproof.dict)

    for subproof in subproofs:
        visit(subproof)
    return _write_record(proof, terms) | {"subproof_ids": [p.id for p in subproofs], "subproofs": dependencies}


def _write_record(proof: APRProof, terms: TermTable) -> Json:
    return {
        "id": proof.id,
        "kcfg": write_graph(proof.kcfg, terms),
        "init": proof.init,
        "target": proof.target,
        "terminal": sorted(proof.terminal_ids),
        "bounded": sorted(proof._bounded),
        "bmc_depth": proof.bmc_depth,
        "circularity": proof.circularity,
        "admitted": proof.admitted,
        "execution_time": proof.exec_time,
        "subproof_ids": proof.subproof_ids,
        "node_refutations": {node: refutation.id for node, refutation in proof.node_refutations.items()},
    }


def check_outside(proof: APRProof, proof_dir: Path) -> None:
    """Refuse a folder that lies in the proof's directory or a subproof's. pyk would make directories there at once."""
    unseen: list[Proof[Any, Any]] = [proof]
    seen: set[str] = set()
    while unseen:
        stored = unseen.pop()
        seen.add(stored.id)
        unseen += [subproof for subproof in stored.subproofs if subproof.id not in seen]
        if stored.proof_subdir is not None and proof_dir.resolve().is_relative_to(stored.proof_subdir.resolve()):
            raise InputError(f"{proof_dir}: writing there would change the input")


def with_graph(proof: APRProof, graph: KCFG, proof_dir: Path | None, *, drop_logs: bool) -> APRProof:
    """Copy a proof around another graph. APRProof's constructor would read the subproofs from disk again."""
    result = copy.copy(proof)
    for name, value in vars(proof).items():
        if isinstance(value, dict | set | list):
            setattr(result, name, copy.copy(value))
    # A cached step belongs to the end of the edge from some node, and that edge may now end elsewhere.
    result._next_steps = {}
    result.kcfg = graph
    if drop_logs:
        result.logs = {node: log for node, log in proof.logs.items() if graph.get_node(node) is not None}
    result.proof_dir = proof_dir
    graph._kcfg_store = None if proof_dir is None else KCFGStore(proof_dir / proof.id / "kcfg")
    return result
