"""The functions that users call."""

from __future__ import annotations

import logging
import os
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, overload

from pyk.cterm.cterm import CTerm
from pyk.kcfg.kcfg import KCFG
from pyk.proof.reachability import APRProof

from ._graphs import read_graph, write_graph
from ._proofs import check_outside, with_graph, write_proof
from ._results import Json, Verification, read_verification
from ._server import serve
from ._terms import TermTable

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LOGGER = logging.getLogger("kcfgtool")

StrPath = str | os.PathLike[str]
AnyProof = APRProof | KCFG | StrPath
Heuristic = Callable[[CTerm, CTerm], bool]


class Options(TypedDict, total=False):
    """What every function takes."""

    definition: StrPath | None
    assume_total: Iterable[str]
    z3: StrPath | None
    timeout: float | None


class TransformOptions(Options, total=False):
    """What minimize, pushdown and expand take."""

    output: StrPath | None
    in_place: bool
    force: bool
    drop_logs: bool
    proof_dir: StrPath | None


class PushdownOptions(TransformOptions, total=False):
    """What pushdown takes."""

    mergeable: Heuristic | None
    merge_on: Iterable[str]
    merge_open: bool
    implications: bool
    keep_splits: bool
    no_minimize: bool


@overload
def minimize(proof: APRProof, **options: Unpack[TransformOptions]) -> APRProof: ...
@overload
def minimize(proof: KCFG, **options: Unpack[TransformOptions]) -> KCFG: ...
@overload
def minimize(proof: StrPath, **options: Unpack[TransformOptions]) -> Path: ...
def minimize(proof: AnyProof, **options: Unpack[TransformOptions]) -> APRProof | KCFG | Path:
    """Return a verified copy of the proof, with its edges fused and its splits lifted.

    See pushdown for the options, of which this takes those from `output` on.
    """
    return _transform("minimize", proof, {}, None, **options)


@overload
def pushdown(proof: APRProof, **options: Unpack[PushdownOptions]) -> APRProof: ...
@overload
def pushdown(proof: KCFG, **options: Unpack[PushdownOptions]) -> KCFG: ...
@overload
def pushdown(proof: StrPath, **options: Unpack[PushdownOptions]) -> Path: ...
def pushdown(
    proof: AnyProof,
    *,
    mergeable: Heuristic | None = None,
    merge_on: Iterable[str] = (),
    merge_open: bool = False,
    implications: bool = False,
    keep_splits: bool = False,
    no_minimize: bool = False,
    **options: Unpack[TransformOptions],
) -> APRProof | KCFG | Path:
    """Return a verified copy of the proof, minimized, with its branches merged and its splits pushed down.

    Args:
        proof: An APRProof, a KCFG, or the path of a proof directory or JSON file. Only `in_place` changes it.
        mergeable: Whether two states are worth merging. An exception in it reaches the caller.
        merge_on: The cells that must be equal. Without this or `mergeable`, only what cannot hurt a caller merges.
        merge_open: Also merge the branches of an APRProof that have a pending or failing leaf.
        implications: Write merged nodes as implications, which pyk cannot use as a summary.
        keep_splits: Keep a split even if one node covers all its branches.
        no_minimize: Merge the graph as it is.
        output: For a path, the folder of proofs or the file to write. The default is in a new temporary directory.
        in_place: For a path, replace the proof there with the result.
        force: Replace an earlier result at `output`.
        drop_logs: Leave out the prover's logs of the nodes that are removed.
        proof_dir: For an APRProof, where the result's write_proof_data saves it. By default it has no such place.
        definition: A compiled.json or its directory. The default is Kontrol's or KMIR's, if it is there.
        assume_total: Labels to take as defined on all arguments.
        z3: The Z3 program, if not the one on PATH.
        timeout: How many seconds one query to Z3 may take.
    """
    params = {
        "mergeable": mergeable is not None,
        "merge_on": names(merge_on),
        "merge_open": merge_open,
        "implications": implications,
        "keep_splits": keep_splits,
        "no_minimize": no_minimize,
    }
    return _transform("pushdown", proof, params, mergeable, **options)


@overload
def expand(proof: APRProof, **options: Unpack[TransformOptions]) -> APRProof: ...
@overload
def expand(proof: KCFG, **options: Unpack[TransformOptions]) -> KCFG: ...
@overload
def expand(proof: StrPath, **options: Unpack[TransformOptions]) -> Path: ...
def expand(proof: AnyProof, **options: Unpack[TransformOptions]) -> APRProof | KCFG | Path:
    """Return a verified copy of the proof, with a branch for each case of its merged edges.

    See pushdown for the options, of which this takes those from `output` on.
    """
    return _transform("expand", proof, {}, None, **options)


def verify(before: AnyProof, after: AnyProof, **options: Unpack[Options]) -> Verification:
    """Decide whether two proofs mean the same."""
    return read_verification(ask("verify", {"before": before, "after": after}, {}, options))


def check(proof: AnyProof, **options: Unpack[Options]) -> Verification:
    """Look for faults in one proof."""
    return read_verification(ask("check", {"proof": proof}, {}, options))


def _flags(
    *,
    definition: StrPath | None = None,
    assume_total: Iterable[str] = (),
    z3: StrPath | None = None,
    timeout: float | None = None,
) -> dict[str, object]:
    return {
        "assume-total": [assume_total] if isinstance(assume_total, str) else list(assume_total),
        "definition": None if definition is None else os.fspath(definition),
        "z3": None if z3 is None else os.fspath(z3),
        "timeout": None if timeout is None else f"{timeout:f}s",
    }


def _write(proof: AnyProof, terms: TermTable, *, all_subproofs: bool) -> Json | str:
    if isinstance(proof, APRProof):
        return write_proof(proof, proof.subproofs if all_subproofs else proof.node_refutations.values(), terms)
    if isinstance(proof, KCFG):
        return write_graph(proof, terms)
    if isinstance(proof, str | os.PathLike):
        return os.fspath(proof)
    raise TypeError(f"expected an APRProof, a KCFG or a path, not {type(proof).__name__}")


def names(given: Iterable[object]) -> list[str]:
    """Take a lone string for one name, and not for its letters."""
    return [given] if isinstance(given, str) else [str(name) for name in given]


def ask(method: str, proofs: dict[str, AnyProof], params: Json, options: Options) -> Json:
    """Call a method that changes nothing."""
    with serve(_flags(**options)) as server:
        terms = TermTable()
        written = {name: _write(proof, terms, all_subproofs=True) for name, proof in proofs.items()}
        return server.call(method, {"terms": terms.entries, **written, **params})


def _transform(
    method: str,
    proof: AnyProof,
    params: Json,
    mergeable: Heuristic | None,
    *,
    output: StrPath | None = None,
    in_place: bool = False,
    force: bool = False,
    drop_logs: bool = False,
    proof_dir: StrPath | None = None,
    **options: Unpack[Options],
) -> APRProof | KCFG | Path:
    if (output is not None or in_place) and isinstance(proof, APRProof | KCFG):
        raise TypeError("output and in_place are for a proof that is given by its path")
    if proof_dir is not None:
        if not isinstance(proof, APRProof):
            raise TypeError("proof_dir is for an APRProof")
        check_outside(proof, Path(proof_dir))
    graph = proof.kcfg if isinstance(proof, APRProof) else proof if isinstance(proof, KCFG) else KCFG()
    terms = TermTable()
    states = {node.id: node.cterm for node in graph.nodes}

    def answer(question: Json) -> bool:
        assert mergeable is not None
        terms.extend(question.get("terms", ()))
        states.update((node["id"], terms.read_cterm(node["cterm"])) for node in question.get("nodes", ()))
        return bool(mergeable(states[question["a"]], states[question["b"]]))

    with _destination(proof, output, in_place=in_place) as destination, serve(_flags(**options)) as server:
        # A transformation leaves subproofs as they are, and needs to know only which nodes are refuted.
        params |= {"proof": _write(proof, terms, all_subproofs=False), "output": destination}
        params |= {"in_place": in_place, "force": force, "drop_logs": drop_logs}
        result = server.call(method, {"terms": terms.entries, **params}, answer)
    _log(method, result)
    if "path" in result:
        return Path(result["path"])
    terms.extend(result.get("terms", ()))
    graph = read_graph(result["kcfg"], terms, graph)
    if isinstance(proof, APRProof):
        return with_graph(proof, graph, None if proof_dir is None else Path(proof_dir), drop_logs=drop_logs)
    return graph


@contextmanager
def _destination(proof: AnyProof, output: StrPath | None, *, in_place: bool) -> Iterator[str | None]:
    if output is not None:
        yield str(Path(output))
    elif in_place or not isinstance(proof, str | os.PathLike):
        yield None
    else:
        folder = tempfile.mkdtemp(prefix="kcfgtool-")
        try:
            yield folder if os.path.isdir(proof) else os.path.join(folder, Path(proof).name)
        except BaseException:
            shutil.rmtree(folder)
            raise


def _log(method: str, result: Json) -> None:
    _LOGGER.info("%s: from %s to %s", method, result["before"], result["after"])
    for apart in result.get("apart", ()):
        _LOGGER.info("%s: nodes %s were left as they are: %s", method, apart["nodes"], apart["reason"])
    for warning in result.get("warnings", ()):
        warnings.warn(warning, stacklevel=4)  # at the line that called pushdown
    if "assumed_total" in result:
        _LOGGER.warning("%s: these labels were assumed total: %s", method, result["assumed_total"])
    if result.get("solver_failed"):
        _LOGGER.warning("%s: Z3 hung or died, so steps were left out; the rest is proved", method)
