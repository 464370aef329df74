"""Compile the text of summaries, and see that each rule takes its edge's source to its target."""

import re
from collections.abc import Iterable
from pathlib import Path

from prover import Prover, run
from pyk.cterm import CTerm
from pyk.kast.inner import KApply, KLabel, KVariable, Subst, bottom_up
from pyk.kast.manip import free_vars, ml_pred_to_bool
from pyk.kcfg import KCFG
from pyk.kore.rpc import StopReason
from pyk.kore.syntax import Axiom


def rules_text(proof: Path, module: str, semantics: str, *flags: str | Path) -> str:
    return run("kcfgtool", "rules", proof, "--module", module, "--import", semantics, *flags)


def write_definition(path: Path, semantics: Path, modules: dict[str, str]) -> Path:
    """Write a file whose main module imports the modules, which need the file of the semantics."""
    imports = "".join(f"  imports {name}\n" for name in modules)
    path.write_text(
        f'requires "{semantics}"\n{"".join(modules.values())}module {path.stem.upper()}\n{imports}endmodule\n'
    )
    return path


def ends(label: str) -> Iterable[int]:
    return map(int, re.findall(r"\d+", label))


def stem(name: str) -> str:
    return name.lstrip("?_")


def substituted(state: CTerm) -> CTerm:
    """Replace each variable that an #if defines: k-rust's `implies` does not use such an equation."""
    values = {}
    for constraint in map(ml_pred_to_bool, (c for c in state.constraints if c.label.name == "#Equals")):
        match constraint:
            case KApply(label=KLabel(name="_==K_" | "_==Int_"), args=(KVariable() as v, KApply() as value)):
                if value.label.name == "ite":
                    values[v.name] = value
    return CTerm.from_kast(Subst(values)(state.kast))


def fault(prover: Prover, graph: KCFG, label: str, axiom: Axiom) -> str | None:
    """Say how a rule, applied to its edge's source, does not give its target."""
    source, target = (graph.node(end).cterm for end in ends(label))
    symbolic, full_label = prover.symbolic, axiom.attrs_by_key["label"].args[0].value
    step = prover.client.execute(
        symbolic.kast_to_kore(source.kast),
        max_depth=1,
        terminal_rules=[full_label],
        module_name=prover.add_rules(label, [axiom]),
    )
    if step.reason != StopReason.TERMINAL_RULE:
        return f"does not apply: {step.reason.value}"
    # The backend names what the left side does not bind after the rule's variables, and they after the edge's.
    by_stem = {stem(name): name for name in source.free_vars | target.free_vars}
    state = symbolic.kore_to_kast(step.state.kore)
    new = {name: by_stem.get(stem(name), name) for name in free_vars(state) - source.free_vars}
    renamed = bottom_up(lambda t: t.let(name=new[t.name]) if isinstance(t, KVariable) and t.name in new else t, state)
    reached = substituted(CTerm.from_kast(renamed))
    expected = substituted(CTerm(target.config, source.constraints + target.constraints))
    if not prover.implies(reached, expected):
        return "leads outside its target"
    if not prover.implies(expected, reached):
        return "leaves out states of its target"
    return None
