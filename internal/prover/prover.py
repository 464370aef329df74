"""A real prover: K's frontend and a kore-rpc server from this machine, driven by pyk as Kontrol drives them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil
from pyk.cterm import CTerm, CTermSymbolic
from pyk.kast.att import Atts
from pyk.kast.inner import KApply, KSequence, KVariable
from pyk.kast.outer import KClaim, KDefinition, KFlatModuleList, read_kast_definition
from pyk.kcfg.explore import KCFGExplore
from pyk.kcfg.semantics import DefaultSemantics
from pyk.kore.parser import KoreParser
from pyk.kore.rpc import KoreClient
from pyk.kore.syntax import App, Axiom, Import, Module
from pyk.proof.reachability import APRProof, APRProver

MINI = Path(__file__).parents[2] / "testdata" / "mini"


def command(variable: str, default: str) -> list[str]:
    words = shlex.split(os.environ.get(variable) or default)
    if shutil.which(words[0]) is None:
        raise FileNotFoundError(f"{words[0]} is not on PATH: install K, or name the command in {variable}")
    return words


def run(*args: str | Path) -> str:
    done = subprocess.run(args, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{shlex.join(map(str, args))} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def kompile(source: Path, *flags: str | Path) -> Path:
    """Compile a file whose main module has its name, and return the compiled directory."""
    out = source.with_name(source.stem + "-kompiled")
    options = ["--backend", "haskell", "--emit-json", "--syntax-module", source.stem.upper(), "-I", str(MINI)]
    run(*command("KOMPILE", "kompile"), source, *options, "--output-definition", out, *flags)
    return out


def compiled_rules(kompiled: Path) -> dict[str, dict[str, Axiom]]:
    """Return the axioms that K made of summaries, by module and label."""
    modules: dict[str, dict[str, Axiom]] = {}
    for axiom in KoreParser((kompiled / "definition.kore").read_text()).definition().modules[-1].axioms:
        if "label" in axiom.attrs_by_key:
            module, _, label = axiom.attrs_by_key["label"].args[0].value.partition(".")
            if label.startswith("BASIC-BLOCK-"):
                modules.setdefault(module, {})[label] = axiom
    return modules


def labelled(claim: KClaim, label: str) -> KClaim:
    return claim.update_atts([Atts.LABEL(label)])


def mini_claims() -> dict[str, KClaim]:
    """Return the claims of mini-spec.k, as `kprove --emit-json-spec` wrote them."""
    modules = KFlatModuleList.from_dict(json.loads((MINI / "claims.json").read_text())["term"]).modules
    return {claim.label.partition(".")[2]: claim for module in modules for claim in module.claims}


class Halting(DefaultSemantics):
    """A run ends with nothing left to do, at a failure, or at a halt that no known caller follows."""

    def is_terminal(self, c: CTerm) -> bool:
        cell = c.cell("K_CELL")
        items = [item for item in KSequence(cell).items if not isinstance(item, KVariable)]
        return items in ([], [KApply("halt")]) or items[0] == KApply("fail")


class Client(KoreClient):
    """Mends what pyk cannot read in k-rust's answers: names such as Rule#VarX!1, and a field that no prover uses."""

    def _request(self, method: str, **params: Any) -> dict[str, Any]:
        result = super()._request(method, **params)
        for state in result.get("next-states", ()):
            state.pop("rule-substitution", None)
        text, renamed = re.subn(r'("name": ")(?:Rule#|Ex#)([^"!]*)!?', r"\1\2", json.dumps(result))
        return json.loads(text) if renamed else result


@dataclass(frozen=True)
class Outcome:
    verdict: str
    nodes: int
    branches: int
    seconds: float
    """The CPU time of pyk and the server together."""


@dataclass
class Prover:
    definition: KDefinition
    client: KoreClient
    server: psutil.Process

    @property
    def symbolic(self) -> CTermSymbolic:
        return CTermSymbolic(self.client, self.definition)

    def add_rules(self, name: str, axioms: Iterable[Axiom]) -> str:
        """Add a module of compiled rules to the semantics, and return its id."""
        keep = ("label", "priority")
        rules = [axiom.let_attrs(a for a in axiom.attrs if isinstance(a, App) and a.symbol in keep) for axiom in axioms]
        return self.client.add_module(Module(name, [Import(self.definition.main_module_name), *rules]), name_as_id=True)

    def implies(self, first: CTerm, second: CTerm) -> bool:
        return self.symbolic.implies(first, second).csubst is not None

    def state(self, claim: KClaim, folder: Path) -> APRProof:
        """Save a claim's proof, not yet begun."""
        proof = APRProof.from_claim(self.definition, claim, {}, proof_dir=folder)
        proof.write_proof_data()
        return proof

    def prove(
        self, claim: KClaim, folder: Path, summaries: Iterable[str] = (), module: str | None = None, steps: int = 2000
    ) -> Outcome:
        """Prove a claim into a folder, with the rules of the proofs there that are named, or those of a module."""
        proof = self.state(claim, folder)
        for name in summaries:
            proof.add_subproof(APRProof.read_proof_data(folder, name))
        # A function stops at its halt, where the backend would go on to guess who called it.
        is_function = KApply("halt") in KSequence(proof.kcfg.node(proof.target).cterm.cell("K_CELL")).items
        explore = KCFGExplore(self.symbolic, kcfg_semantics=Halting())
        prover = APRProver(explore, terminal_rules=["MINI.halt"] if is_function else [])
        prover.main_module_name = module or prover.main_module_name
        started = self._cpu_seconds()
        try:
            prover.advance_proof(proof, max_iterations=steps, maintenance_rate=steps)
        except ValueError as error:
            # The proof stays unfinished. k-rust gives up where two lemmas apply, as to X +Int 1 +Int 0.
            if "aborted state" not in str(error):
                raise
        seconds = self._cpu_seconds() - started
        proof.write_proof_data()
        graph = proof.kcfg
        ends = [node for node in graph.leaves if node.id != proof.target]
        # A function that may fail still has a summary, so only the claim's own leaves count.
        verdict = "fails" if proof.failing else "unfinished" if proof.pending else "passes"
        return Outcome(verdict, len(graph.nodes), len(graph.covers()) + len(ends), seconds)

    def _cpu_seconds(self) -> float:
        return time.thread_time() + sum(self.server.cpu_times()[:4])


def in_parallel(job: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(job, items)


@cache
def definition_in(kompiled: Path) -> KDefinition:
    return read_kast_definition(kompiled / "compiled.json")


@contextmanager
def start(kompiled: Path) -> Iterator[Prover]:
    """Start a server for a short job: it keeps a copy of the definition for each module that it is given."""
    definition = definition_in(kompiled)
    options = ["--module", definition.main_module_name, "--server-port", "0"]
    # Not pyk's KoreServer, which waits for ever if the server refuses the definition.
    with (
        TemporaryFile("w+") as log,
        psutil.Popen([*command("KORE_RPC", "kore-rpc"), kompiled / "definition.kore", *options], stderr=log) as server,
    ):
        try:
            while not (sockets := server.connections()):
                if server.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"the server exited with {server.returncode}: {log.read()}")
                time.sleep(0.01)
            with Client("127.0.0.1", sockets[0].laddr.port) as client:
                yield Prover(definition, client, server)
        finally:
            if server.poll() is None:
                server.terminate()
