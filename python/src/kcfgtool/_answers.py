"""The functions that answer questions about proofs, and change nothing."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pyk.kast.outer import KFlatModule

from ._api import AnyProof, Options, ask, names
from ._results import Json

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Gate:
    """Whether proofs may ship. It is true only if they all have really passed, and prints as the command does."""

    passed: bool
    proofs: tuple[Json, ...]
    unused: tuple[str, ...]
    text: str = field(repr=False)
    junit: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Diff:
    """What changed. It is true if anything did, and prints as the command does."""

    changed: bool
    proofs: tuple[Json, ...]
    text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.changed

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Explanation:
    """Why proofs have not passed. It prints as the command does."""

    proofs: tuple[Json, ...]
    text: str = field(repr=False)

    @property
    def leaves(self) -> list[Json]:
        """The explained nodes of all the proofs."""
        return [leaf for proof in self.proofs for leaf in proof["leaves"]]

    def __str__(self) -> str:
        return self.text


def explain(
    proof: AnyProof, *, match: str = "", nodes: Iterable[int | str] = (), full: bool = False, **options: Unpack[Options]
) -> Explanation:
    """Explain each failing or pending leaf, or else the given nodes. A node is an id or "@alias"."""
    result = ask("explain", {"proof": proof}, {"match": match, "nodes": names(nodes), "full": full}, options)
    return Explanation(tuple(result["proofs"]), result["text"])


def gate(proof: AnyProof, *, match: str = "", allow: Iterable[str] = (), **options: Unpack[Options]) -> Gate:
    """Judge a proof, or the latest version of each test in a folder.

    Args:
        proof: An APRProof, a KCFG, or the path of a proof or of a folder of them.
        match: In a folder, take only the tests that match this pattern, as in Kontrol.
        allow: Exceptions: a state such as "bounded", a test's name, or "STATE=NAME".
    """
    result = ask("gate", {"proof": proof}, {"match": match, "allow": names(allow), "junit": True}, options)
    unused = tuple(result.get("unused", ()))
    return Gate(result["passed"], tuple(result["proofs"]), unused, result["text"], result["junit"])


def diff(old: AnyProof, new: AnyProof, *, match: str = "", full: bool = False, **options: Unpack[Options]) -> Diff:
    """Say what changed between two proofs, or two folders of them."""
    result = ask("diff", {"old": old, "new": new}, {"match": match, "full": full}, options)
    return Diff(result["changed"], tuple(result["proofs"]), result["text"])


def list_proofs(proof: AnyProof, *, match: str = "", **options: Unpack[Options]) -> list[Json]:
    """Describe a proof, or each one in a folder, as `kcfgtool list --json` does."""
    rows: list[Json] = ask("list", {"proof": proof}, {"match": match}, options)["proofs"]
    return rows


def show(
    proof: AnyProof,
    *,
    match: str = "",
    cells: Iterable[str] = (),
    nodes: Iterable[int | str] = (),
    deltas: Iterable[tuple[int | str, int | str]] = (),
    pending: bool = False,
    failing: bool = False,
    full: bool = False,
    **options: Unpack[Options],
) -> str:
    """Return a proof as a tree of text, as `kcfgtool show` prints it. A node is an id or "@alias"."""
    params = {
        "match": match,
        "cells": names(cells),
        "nodes": names(nodes),
        "deltas": [f"{source},{target}" for source, target in deltas],
        "pending": pending,
        "failing": failing,
        "full": full,
    }
    text: str = ask("show", {"proof": proof}, params, options)["text"]
    return text


def rules(
    proof: AnyProof,
    *,
    module: str = "",
    imports: Iterable[str] = (),
    priority: int | None = None,
    **options: Unpack[Options],
) -> KFlatModule:
    """Return a proof's summary, with one K rule for each edge."""
    params = {"module": module, "imports": names(imports), "priority": priority, "json": True}
    return KFlatModule.from_dict(ask("rules", {"proof": proof}, params, options)["module"])
