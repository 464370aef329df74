"""pyk's KCFG as JSON, and back.

pyk's own to_dict and from_dict walk every term of every node, and search the
graph for each successor that they add. The server has checked what it sends.
"""

from __future__ import annotations

from collections.abc import Mapping

from pyk.kast.inner import KInner
from pyk.kcfg.kcfg import KCFG, NodeAttr
from pyk.kcfg.store import OptimizedNodeStore

from ._results import Json
from ._terms import TermTable

# pyk's edges have no field for the condition of a merged edge's case.
_CONDITION = "_kcfgtool_condition"


def write_graph(graph: KCFG, terms: TermTable) -> Json:
    def case(edge: KCFG.Edge) -> Json:
        condition: KInner | None = getattr(edge, _CONDITION, None)
        return edge.to_dict() | ({} if condition is None else {"condition": terms.write(condition)})

    def ends(edge: KCFG.EdgeLike) -> Json:
        return {"source": edge.source.id, "target": edge.target.id}

    def branches(split: KCFG.Split) -> list[Json]:
        return [{"target": node.id, "csubst": terms.write_csubst(csubst)} for node, csubst in split._targets]

    return {
        "nodes": [_write_node(node, terms) for node in graph.nodes],
        "edges": [edge.to_dict() for edge in graph.edges()],
        "merged_edges": [ends(edge) | {"edges": [case(e) for e in edge.edges]} for edge in graph.merged_edges()],
        "covers": [ends(cover) | {"csubst": terms.write_csubst(cover.csubst)} for cover in graph.covers()],
        "splits": [{"source": split.source.id, "targets": branches(split)} for split in graph.splits()],
        "ndbranches": [branch.to_dict() for branch in graph.ndbranches()],
        "aliases": graph._aliases,
        "next": graph._node_id,
    }


def _write_node(node: KCFG.Node, terms: TermTable) -> Json:
    return {"id": node.id, "cterm": terms.write_cterm(node.cterm), "attrs": sorted(attr.value for attr in node.attrs)}


def read_graph(data: Json, terms: TermTable, original: KCFG) -> KCFG:
    """Make a graph that shares with the original the nodes that did not change."""
    nodes = {node["id"]: _read_node(node, terms, original.get_node(node["id"])) for node in data["nodes"]}
    graph = KCFG(optimize_memory=isinstance(original._nodes, OptimizedNodeStore))
    store = graph._nodes._nodes if isinstance(graph._nodes, OptimizedNodeStore) else graph._nodes
    store.update(nodes)
    graph._created_nodes = set(nodes)
    graph._deleted_nodes = (original._deleted_nodes | set(original._nodes)) - set(nodes)
    graph._node_id = data["next"]
    graph._aliases = data["aliases"]
    for edge in data["edges"]:
        graph._edges[edge["source"]] = KCFG.Edge.from_dict(edge, nodes)
    for edge in data["merged_edges"]:
        cases = tuple(_read_case(case, nodes, terms) for case in edge["edges"])
        graph._merged_edges[edge["source"]] = KCFG.MergedEdge(nodes[edge["source"]], nodes[edge["target"]], cases)
    for cover in data["covers"]:
        csubst = terms.read_csubst(cover["csubst"])
        graph._covers[cover["source"]] = KCFG.Cover(nodes[cover["source"]], nodes[cover["target"]], csubst)
    for split in data["splits"]:
        branches = [(nodes[branch["target"]], terms.read_csubst(branch["csubst"])) for branch in split["targets"]]
        graph._splits[split["source"]] = KCFG.Split(nodes[split["source"]], branches)
    for branch in data["ndbranches"]:
        graph._ndbranches[branch["source"]] = KCFG.NDBranch.from_dict(branch, nodes)
    return graph


def _read_node(data: Json, terms: TermTable, original: KCFG.Node | None) -> KCFG.Node:
    attrs = frozenset(NodeAttr(name) for name in data["attrs"])
    if original is None or terms.write_cterm(original.cterm) != data["cterm"]:
        return KCFG.Node(data["id"], terms.read_cterm(data["cterm"]), attrs)
    return original if attrs == original.attrs else KCFG.Node(original.id, original.cterm, attrs)


def _read_case(data: Json, nodes: Mapping[int, KCFG.Node], terms: TermTable) -> KCFG.Edge:
    edge = KCFG.Edge.from_dict(data, nodes)
    if "condition" in data:
        object.__setattr__(edge, _CONDITION, terms.read(data["condition"]))
    return edge
