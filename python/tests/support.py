from pathlib import Path

from pyk.kast.inner import KApply, KToken
from pyk.kcfg import KCFG
from pyk.kcfg.semantics import DefaultSemantics

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "testdata" / "kcfg" / "demo"
CASES = ROOT / "testdata" / "kcfg" / "cases"


class EvmLike(DefaultSemantics):
    """Decides as KEVM's semantics does, and raises where it does."""

    def is_mergeable(self, c1, c2):
        first, second = ((c.cell("STATUSCODE_CELL"), c.cell("PROGRAM_CELL")) for c in (c1, c2))
        if any((type(status), type(program)) != (KApply, KToken) for status, program in (first, second)):
            raise ValueError("symbolic status code or program")
        return first == second


def case(name):
    return KCFG.from_json((CASES / f"{name}.json").read_text())


def files(folder):
    return {path: path.is_file() and (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*")}


def contents(graph):
    """All that a graph holds, to compare with ==."""
    successors = {node.id: [s.to_dict() for s in graph.successors(node.id)] for node in graph.nodes}
    return {node.id: node for node in graph.nodes}, successors, dict(graph._aliases), graph._node_id


def rules(graph):
    return len(graph.edges()) + len(graph.merged_edges())
