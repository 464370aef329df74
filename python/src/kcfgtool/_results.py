"""Verdicts and errors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]
Verdict = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Finding:
    """One claim that is refuted or undecided."""

    verdict: Verdict
    message: str
    node: int | None
    subproof: str | None
    obligation: str | None
    counterexample: Mapping[str, str]


@dataclass(frozen=True)
class Verification:
    """A verdict with its reasons. It is true only if the verdict is "proved"."""

    verdict: Verdict
    obligations: int
    findings: tuple[Finding, ...]
    lemmas: tuple[str, ...]
    trusted: tuple[str, ...]
    solver_failed: bool

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def read_verification(result: Json) -> Verification:
    findings = tuple(
        Finding(
            verdict=finding["verdict"],
            message=finding["message"],
            node=finding.get("node"),
            subproof=finding.get("proof"),
            obligation=finding.get("obligation"),
            counterexample=finding.get("counterexample", {}),
        )
        for finding in result.get("findings", ())
    )
    return Verification(
        verdict=result["verdict"],
        obligations=result["obligations"],
        findings=findings,
        lemmas=tuple(result.get("lemmas", ())),
        trusted=tuple(result.get("trusted", ())),
        solver_failed=result.get("solver_failed", False),
    )


class Error(Exception):
    """The command or Z3 is missing or failed. The base of this package's errors."""


class InputError(Error):
    """A proof, a path or an option cannot be used."""


class UnprovedError(Error):
    """No result could be proved, so there is none."""

    verification: Verification


_UNPROVED = 3
_INPUT_CODES = {2, 6, -32602}


def read_error(error: Json) -> Error:
    if error["code"] == _UNPROVED:
        unproved = UnprovedError(error["message"])
        unproved.verification = read_verification(error["data"])
        return unproved
    return (InputError if error["code"] in _INPUT_CODES else Error)(error["message"])
