"""Compare modules of rules with what pyk's to_rules gives for the same graphs.

Arguments: pairs of a KCFG file and a module file. Prints a line for each pair.
"""

import json
import sys
from pathlib import Path

from pyk.kast.att import Atts
from pyk.kast.inner import KApply, KInner, KSequence, KVariable, Subst, bottom_up, flatten_label
from pyk.kast.manip import extract_lhs, extract_rhs, free_vars, simplify_bool
from pyk.kast.outer import KFlatModule, KRuleLike
from pyk.kast.prelude.kbool import TRUE
from pyk.kcfg import KCFG

sys.setrecursionlimit(100_000)
UNORDERED = {"_Map_": ".Map", "_Set_": ".Set", "_andBool_": "", "_orBool_": ""}


def normal(term: KInner) -> KInner:
    """Give one spelling to terms that K does not tell apart."""

    def step(t: KInner) -> KInner:
        if isinstance(t, KVariable):
            return KVariable(t.name.lstrip("?_"))
        if isinstance(t, KSequence) and t.arity == 1:
            return t.items[0]
        if not isinstance(t, KApply):
            return t
        label = t.label.name.replace("==Int", "==K").replace("=/=Int", "=/=K")
        if label in UNORDERED or label.endswith("CellMap_"):
            unit = KApply("." + label.strip("_"))
            parts = sorted({p for p in flatten_label(label, t) if p != unit}, key=lambda p: p.hash)
            return parts[0] if len(parts) == 1 else KApply(label, parts) if parts else unit
        return KApply(label, t.args)

    return bottom_up(step, term)


def conjuncts(condition: KInner) -> set[KInner]:
    return {normal(simplify_bool(c)) for c in flatten_label("_andBool_", simplify_bool(condition))} - {TRUE}


def meaning(rule: KRuleLike) -> dict[str, object]:
    left, right = normal(extract_lhs(rule.body)), normal(extract_rhs(rule.body))
    requires = conjuncts(rule.requires)
    ensures = conjuncts(rule.ensures) - requires
    bound = set(free_vars(left)).union(*map(free_vars, requires))
    # pyk replaces a new variable by what it is said to equal.
    for c in sorted(ensures, key=lambda c: c.hash):
        match c:
            case KApply(label=label, args=(KVariable(name=name), value)) if label.name == "_==K_" and name not in bound:
                subst = Subst({name: value})
                right, ensures = normal(subst(right)), {normal(subst(e)) for e in ensures - {c}}
    return {"left": left, "right": right, "requires": requires, "ensures": ensures, "att": rule.att}


def misnamed(rule: KRuleLike) -> set[str]:
    """Return the variables that have a ? but are bound, or the reverse."""
    bound = set(free_vars(extract_lhs(rule.body))) | set(free_vars(rule.requires))
    every = bound | set(free_vars(rule.body)) | set(free_vars(rule.ensures))
    return {name for name in every if name.startswith("?") == (name in bound)}


def is_vacuous(graph: KCFG, node: KCFG.Node) -> bool:
    leaves = [leaf for leaf in graph.reachable_nodes(node.id) if graph.is_leaf(leaf.id)]
    return bool(leaves) and all(graph.is_vacuous(leaf.id) or leaf.cterm.is_bottom for leaf in leaves)


def compare(graph_file: Path, module_file: Path) -> str:
    module = KFlatModule.from_dict(json.loads(module_file.read_text()))
    ours = {rule.att[Atts.LABEL]: rule for rule in module.rules}
    graph = KCFG.from_dict(json.loads(graph_file.read_text()))
    edges = [edge for edge in graph.edges() + graph.merged_edges() if not is_vacuous(graph, edge.target)]
    theirs = {rule.att[Atts.LABEL]: rule for rule in (edge.to_rule("BASIC-BLOCK", priority=20) for edge in edges)}
    if ours.keys() != theirs.keys():
        return f"labels differ: {sorted(ours)} and {sorted(theirs)}"
    for label, rule in ours.items():
        mine, expected = meaning(rule), meaning(theirs[label])
        if wrong := [part for part in mine if mine[part] != expected[part]] + sorted(misnamed(rule)):
            return f"{label} differs in {wrong}"
    return f"{len(ours)} rules agree"


for graph, module in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    print(compare(Path(graph), Path(module)))
