"""Say what pyk makes of each proof directory: its rules, and what a prover that resumes it would find."""

import json
import sys
from pathlib import Path

from pyk.cterm import CSubst
from pyk.kast.inner import KToken, KVariable
from pyk.kast.manip import bool_to_ml_pred, flatten_label, free_vars, normalize_ml_pred
from pyk.kast.prelude.kint import geInt, ltInt
from pyk.kast.prelude.ml import mlEqualsTrue
from pyk.proof import APRProof


def size(term):
    return len(json.dumps(term.to_dict()))


def refutation(proof, leaf):
    """Return the conjuncts that pyk would show to be contradictory, or None if it refuses."""
    made = proof.construct_node_refutation(leaf)
    if made is None:
        return None
    proof.remove_subproof(made.id)
    parts = [part for c in (*made.pre_constraints, made.last_constraint) for part in flatten_label("_andBool_", c)]
    return sorted({str(normalize_ml_pred(bool_to_ml_pred(part))) for part in parts if not isinstance(part, KToken)})


def orphans_after_resuming(proof):
    """Split each pending leaf, as a prover might, and then minimize."""
    for leaf in proof.pending:
        x = next((KVariable(name, "Int") for name in sorted(leaf.cterm.free_vars)), None)
        if x is not None:
            tests = [mlEqualsTrue(compare(x, KToken("77", "Int"))) for compare in (ltInt, geInt)]
            branches = [
                (proof.kcfg.create_node(leaf.cterm.add_constraint(t)).id, CSubst(constraints=[t])) for t in tests
            ]
            proof.kcfg.create_split(leaf.id, branches)
    proof.minimize_kcfg()
    reached = {node.id for node in proof.kcfg.reachable_nodes(proof.init)} | {proof.target}
    return [node.id for node in proof.kcfg.nodes if node.id not in reached]


def look_at(path):
    proof = APRProof.read_proof_data(path.parent, path.name)
    merged = [edge.to_rule("merged") for edge in proof.kcfg.merged_edges()]
    seen = {
        "fresh": sorted({v for r in merged for v in free_vars(r.body) | free_vars(r.ensures) if "?" in v}),
        "ensures": max((size(r.ensures) for r in merged), default=0),
        "rules": sum(size(r.body) + size(r.requires) + size(r.ensures) for r in merged),
        "refutations": {leaf.id: refutation(proof, leaf) for leaf in proof.pending + proof.failing},
        "history": {step.node.id: [node.id for node in step.shortest_path_to_node] for step in proof.get_steps()},
    }
    return {**seen, "orphans": orphans_after_resuming(proof), "status": proof.status.name}


sys.setrecursionlimit(10**6)  # as pyk's own command does
print(json.dumps([look_at(Path(path)) for path in sys.argv[1:]]))
