"""Print the rules that pyk makes of merged edges, each with what is wrong with its Kore.

The argument is a file with a list of KCFGs of the toy language.
"""

import json
import sys
from pathlib import Path

from pyk.kast.att import Atts, KAtt
from pyk.kast.inner import KLabel, KSort
from pyk.kast.manip import free_vars
from pyk.kast.outer import KDefinition, KFlatModule, KNonTerminal, KProduction, KRule, KSyntaxSort, KTerminal
from pyk.kcfg import KCFG
from pyk.konvert import krule_to_kore, munge
from pyk.kore.syntax import DV, App, Equals, EVar, MLPattern, Pattern, Sort, SortApp

sys.setrecursionlimit(100_000)

# The sort of each label's result, and then of its arguments. S and T are parameters.
LABELS = {
    "<generatedTop>": "GeneratedTopCell KCell XCell YCell ZCell CounterCell RoundsCell MemoryCell ItemCell",
    **{f"<{name}>": f"{name.title()}Cell Int" for name in ["x", "y", "z", "counter", "rounds"]},
    "<k>": "KCell K",
    "<memory>": "MemoryCell Map",
    "<item>": "ItemCell Value",
    **{f"_{name}Int_": "Int Int Int" for name in ["+", "-", "*", "/", "%", "div", "mod"]},
    **{f"_{name}Int_": "Bool Int Int" for name in ["<", "<=", ">", ">=", "==", "=/="]},
    **{f"_{name}Bool_": "Bool Bool Bool" for name in ["and", "or", "implies"]},
    **dict.fromkeys(["_==K_", "_=/=K_"], "Bool K K"),
    **dict.fromkeys(["isInt", "isBool"], "Bool K"),
    "notBool_": "Bool Bool",
    "project:Int": "Int K",
    "project:Bool": "Bool K",
    "half": "Int Int",
    ".Map": "Map",
    "_Map_": "Map Map Map",
    "_|->_": "Map KItem KItem",
    "Map:update": "Map Map KItem KItem",
    "Map:lookup": "KItem Map KItem",
    "read(_,_)_TOY_Int_Map_Int": "Int Map Int",
    "_in_keys(_)_MAP_Bool_KItem_Map": "Bool KItem Map",
    "ite": "S Bool S S",
    "#And": "S S S",
    "#Equals": "T S S",
}
SUBSORTS = {("Int", "Value"), ("Bool", "Value")} | {(sort, "KItem") for sort in ["Int", "Bool", "Value", "Map", "Stmt"]}


def parameters(sorts: list[str]) -> list[str]:
    return [name for name in "ST" if name in sorts]


def production(label: str, sorts: list[str]) -> KProduction:
    params = [KSort(name) for name in parameters(sorts)]
    items = [KTerminal(label), *(KNonTerminal(KSort(sort)) for sort in sorts[1:])]
    att = KAtt([Atts.CELL(None)] if label.startswith("<") else [])
    return KProduction(sorts[0], items, params, KLabel(label, params), att)


SENTENCES = [
    *(production(label, sorts.split()) for label, sorts in LABELS.items()),
    *(KProduction(wide, [KNonTerminal(KSort(narrow))]) for narrow, wide in SUBSORTS | {("KItem", "K")}),
    KSyntaxSort(KSort("K")),
]
DEFINITION = KDefinition("TOY", [KFlatModule("TOY", SENTENCES)])
SYMBOLS = {f"Lbl{munge(label)}": sorts.split() for label, sorts in LABELS.items()}
SYMBOLS |= {"inj": ["T", "S"], "kseq": ["K", "KItem", "K"], "dotk": ["K"]}


def sort_of(pattern: Pattern, variables: dict[str, Sort]) -> Sort:
    """Return the sort of a pattern, or raise if a part is not of the sort that its place has."""
    match pattern:
        case EVar(name=name, sort=sort):
            if variables.setdefault(name, sort) != sort:
                raise ValueError(f"{name} has two sorts")
            return sort
        case DV(sort=sort):
            return sort
        case App(symbol=symbol, sorts=params):
            given = dict(zip(parameters(SYMBOLS[symbol]), params, strict=True))
            sort, *wanted = (given.get(name) or SortApp(f"Sort{name}") for name in SYMBOLS[symbol])
            if symbol == "inj" and tuple(param.name.removeprefix("Sort") for param in params) not in SUBSORTS:
                raise ValueError(f"no such injection: {pattern.text}")
        case Equals(op_sort=operand, sort=sort):
            wanted = [operand, operand]
        case MLPattern(sort=sort):
            wanted = [sort] * len(pattern.patterns)
    if [sort_of(part, variables) for part in pattern.patterns] != wanted:
        raise ValueError(f"ill sorted: {pattern.text}")
    return sort


def fault(rule: KRule) -> str:
    if fresh := [name for name in free_vars(rule.body) | free_vars(rule.ensures) if name.startswith("?")]:
        return f"fresh variables are left: {fresh}"
    try:
        sort_of(krule_to_kore(DEFINITION, rule).pattern, {})
    except ValueError as error:
        return str(error)
    return ""


def describe(edge: KCFG.MergedEdge) -> dict[str, object]:
    rule = edge.to_rule("BASIC-BLOCK", priority=20)
    parts = {name: getattr(rule, name).to_dict() for name in ["body", "requires", "ensures"]}
    return {"source": edge.source.id, "fault": fault(rule), **parts}


graphs = [KCFG.from_dict(graph) for graph in json.loads(Path(sys.argv[1]).read_text())]
print(json.dumps([[describe(edge) for edge in graph.merged_edges()] for graph in graphs]))
