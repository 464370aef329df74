"""Shrink pyk's proofs, and prove that they still mean the same.

The work is done by the `kcfgtool` command, which must be on PATH.
"""

from ._answers import Diff, Explanation, Gate, diff, explain, gate, list_proofs, rules, show
from ._api import check, expand, minimize, pushdown, verify
from ._results import Error, Finding, InputError, UnprovedError, Verification

__all__ = [
    "Diff",
    "Error",
    "Explanation",
    "Finding",
    "Gate",
    "InputError",
    "UnprovedError",
    "Verification",
    "check",
    "diff",
    "expand",
    "explain",
    "gate",
    "list_proofs",
    "minimize",
    "pushdown",
    "rules",
    "show",
    "verify",
]
