"""The table of terms that one request shares with the server."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from pyk.cterm.cterm import CSubst, CTerm
from pyk.kast.inner import KApply, KAs, KInner, KLabel, KRewrite, KSequence, Subst

from ._results import Json


class TermTable:
    """Numbers each distinct subterm, so that it crosses the pipe once.

    pyk hashes and compares terms by walking them whole, so here they are only
    looked up by identity, or by their head and the numbers of their children.
    """

    def __init__(self) -> None:
        self.entries: list[Json] = []
        self._terms: list[KInner] = []
        self._references: list[Json] = []
        self._by_identity: dict[int, int] = {}
        self._by_shape: dict[Hashable, int] = {}
        self._alive: list[KInner] = []  # an identity is unique only while its object lives
        self._labels: dict[str, KLabel] = {}
        self._sort_keys: dict[int, tuple[int, str]] = {}

    def write(self, root: KInner) -> Json:
        """Enter a term, and return the reference to it."""
        numbers = self._by_identity
        if id(root) not in numbers:
            self._alive.append(root)
            stack = [root]  # terms can be deeper than Python recurses
            while stack:
                term = stack[-1]
                children = term.terms
                shape = [numbers.get(id(child), -1) for child in children]
                if -1 in shape:
                    stack += [child for child in children if id(child) not in numbers]
                else:
                    numbers[id(stack.pop())] = self._number(term, shape)
        return self._references[numbers[id(root)]]

    def _number(self, term: KInner, children: list[int]) -> int:
        key: Hashable
        if type(term) is KApply:
            key = (term.label if term.label.params else term.label.name, *children)
        else:
            key = (type(term), *children) if children else term
        number = self._by_shape.setdefault(key, len(self._terms))
        if number == len(self._terms):
            self.entries.append(_entry(term, [self._references[child] for child in children]))
            self._references.append({"node": "KRef", "index": number})
            self._terms.append(term)
        return number

    def write_cterm(self, cterm: CTerm) -> Json:
        return {"config": self.write(cterm.config), "constraints": [self.write(c) for c in cterm.constraints]}

    def write_csubst(self, csubst: CSubst) -> Json:
        return {
            "subst": {name: self.write(value) for name, value in csubst.subst.items()},
            "constraints": [self.write(c) for c in csubst.constraints],
        }

    def extend(self, entries: Iterable[Json]) -> None:
        """Take the server's entries. After that, no new term may be written."""
        for entry in entries:
            self._terms.append(self._build(entry))

    def _build(self, entry: Json) -> KInner:
        match entry["node"]:
            case "KApply":
                return KApply(self._label(entry["label"]), args=[self.read(arg) for arg in entry["args"]])
            case "KSequence":
                return KSequence(items=[self.read(item) for item in entry["items"]])
            case "KRewrite":
                return KRewrite(self.read(entry["lhs"]), self.read(entry["rhs"]))
            case "KAs":
                return KAs(self.read(entry["pattern"]), self.read(entry["alias"]))
        return KInner.from_dict(entry)

    def _label(self, label: Json) -> KLabel:
        key = repr(label) if label["params"] else label["name"]
        if key not in self._labels:
            self._labels[key] = KLabel.from_dict(label)
        return self._labels[key]

    def read(self, reference: Json) -> KInner:
        term: KInner = self._terms[reference["index"]]
        return term

    def read_cterm(self, cterm: Json) -> CTerm:
        """Do what CTerm's constructor does, but for constraints that the server has normalized.

        pyk orders constraints by their text, which is made here once for all the nodes that have one.
        """
        numbers = [reference["index"] for reference in cterm["constraints"]]
        for number in numbers:
            if number not in self._sort_keys:
                self._sort_keys[number] = CTerm._constraint_sort_key(self._terms[number])
        result = CTerm(self.read(cterm["config"]))
        ordered = sorted(numbers, key=self._sort_keys.__getitem__)
        object.__setattr__(result, "constraints", tuple(self._terms[number] for number in ordered))
        return result

    def read_csubst(self, csubst: Json) -> CSubst:
        result = CSubst(Subst({name: self.read(value) for name, value in csubst["subst"].items()}))
        object.__setattr__(result, "constraints", tuple(self.read(c) for c in csubst["constraints"]))
        return result


def _entry(term: KInner, children: list[Json]) -> Json:
    match term:
        case KApply(label):
            head = label.to_dict() if label.params else {"name": label.name}
            return {"node": "KApply", "label": head, "args": children}
        case KSequence():
            return {"node": "KSequence", "items": children}
        case KRewrite():
            return {"node": "KRewrite", "lhs": children[0], "rhs": children[1]}
        case KAs():
            return {"node": "KAs", "pattern": children[0], "alias": children[1]}
    return term.to_dict()
