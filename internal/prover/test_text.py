"""K compiles the text of `rules`, and each rule takes its edge's source to its target."""

import json
import shutil
from pathlib import Path

import pytest
from prover import MINI, compiled_rules, definition_in, in_parallel, kompile, run, start
from pyk.cterm import CTerm
from pyk.kast.att import Atts
from pyk.kast.inner import KVariable
from pyk.kast.manip import bool_to_ml_pred, extract_lhs, extract_rhs, set_cell
from pyk.kast.outer import KFlatModule
from pyk.kast.prelude.kint import geInt, intToken, ltInt
from pyk.kast.prelude.ml import mlEqualsTrue
from pyk.kcfg import KCFG
from pyk.konvert import krule_to_kore
from pyk.kore.kompiled import KoreSymbolTable
from pyk.kore.parser import KoreParser
from pyk.proof.reachability import APRProof
from text import fault, rules_text, write_definition

FORMS = {"minimized": ["minimize"], "merged": ["pushdown"], "implications": ["pushdown", "--implications"]}


def assert_rules_apply(kompiled, source, folder, graphs, flags):
    """Compile the rules of graphs, given by the name of their module as a path and a KCFG, and try each."""
    texts = {name: rules_text(path, name, source.stem.upper(), *flags) for name, (path, _) in graphs.items()}
    compiled = compiled_rules(kompile(write_definition(folder / "summaries.k", source, texts)))
    assert {name: len(compiled.get(name, ())) for name in texts} == {
        name: text.count("\n  rule [") for name, text in texts.items()
    }

    def faults_of(name):
        with start(kompiled) as prover:
            return {
                f"{name}.{label}": fault(prover, graphs[name][1], label, axiom)
                for label, axiom in compiled[name].items()
            }

    faults = {label: found for each in in_parallel(faults_of, compiled) for label, found in each.items()}
    assert {name: found for name, found in faults.items() if found} == {}
    print(f"\n{len(faults)} rules of {len(graphs)} graphs compile and apply")


@pytest.mark.parametrize("with_definition", [True, False])
def test_the_proofs_of_mini(kompiled, tmp_path, with_definition):
    flags = ["--definition", kompiled / "compiled.json"] if with_definition else []
    shutil.unpack_archive(MINI / "proofs.tar.xz", tmp_path)
    for form, command in FORMS.items():
        run("kcfgtool", *command, tmp_path / "proofs", "-o", tmp_path / form, *flags)
    graphs = {
        f"{form}-{path.name}".upper(): (path, APRProof.read_proof_data(path.parent, path.name).kcfg)
        for form in ["proofs", *FORMS]
        for path in (tmp_path / form).iterdir()
    }
    assert len(graphs) == 4 * 16
    assert_rules_apply(kompiled, kompiled.with_name("calls.k"), tmp_path, graphs, flags)


@pytest.mark.parametrize("with_definition", [True, False])
def test_awkward_terms(tmp_path, with_definition):
    source = Path(shutil.copy(Path(__file__).with_name("awkward.k"), tmp_path))
    kompiled, graphs = kompile(source), {}
    with start(kompiled) as prover:
        for rule in prover.definition.rules:
            if not (label := rule.att.get(Atts.LABEL, "")).startswith("AWKWARD."):
                continue
            body = prover.definition.instantiate_cell_vars(rule.body)
            sides = [CTerm(extract_lhs(body)), CTerm(extract_rhs(body), [bool_to_ml_pred(rule.ensures)])]
            # The backend writes them as it does the nodes of a proof.
            sides = [prover.symbolic.simplify(side)[0] for side in sides]
            for direction, (first, second) in {"forth": sides, "back": sides[::-1]}.items():
                name, graph = f"{label.replace('.', '-')}-{direction}".upper(), KCFG()
                graph.create_edge(graph.create_node(first).id, graph.create_node(second).id, 1)
                (path := tmp_path / f"{name}.json").write_text(graph.to_json())
                graphs[name] = path, graph
    assert len(graphs) == 2 * source.read_text().count("rule [")
    flags = ["--definition", kompiled / "compiled.json"] if with_definition else []
    if not with_definition:
        del graphs["AWKWARD-FRESH-BACK"]  # only the definition tells that GAS cannot name a variable
    assert_rules_apply(kompiled, source, tmp_path, graphs, flags)


def test_pyks_kore_of_a_merged_cell_map_is_well_sorted(tmp_path):
    source = Path(shutil.copy(Path(__file__).with_name("awkward.k"), tmp_path))
    kompiled = kompile(source)
    definition = definition_in(kompiled)
    (rule,) = (rule for rule in definition.rules if rule.att.get(Atts.LABEL) == "AWKWARD.first")
    body, x = definition.instantiate_cell_vars(rule.body), KVariable("X", "Int")
    empty, filled = (
        set_cell(definition.remove_cell_map_items(side(body)), "OWNER_CELL", x) for side in [extract_lhs, extract_rhs]
    )
    graph, conditions = KCFG(), [mlEqualsTrue(ltInt(x, intToken(0))), mlEqualsTrue(geInt(x, intToken(0)))]
    root = graph.create_node(CTerm(empty))
    # One branch makes the map's only entry.
    ends = [filled, set_cell(empty, "K_CELL", CTerm(filled).cell("K_CELL"))]
    for head, end, condition in zip(graph.split_on_constraints(root.id, conditions), ends, conditions, strict=True):
        graph.create_edge(head, graph.create_node(CTerm(end, [condition])).id, 1)
    before, after = tmp_path / "before.json", tmp_path / "after.json"
    before.write_text(graph.to_json())
    run("kcfgtool", "pushdown", before, "-o", after, "--merge-on", "k", "--definition", kompiled / "compiled.json")

    (pyks,) = KCFG.from_json(after.read_text()).to_rules()
    (ours,) = KFlatModule.from_dict(json.loads(run("kcfgtool", "rules", after, "--json"))).rules
    symbols = KoreSymbolTable.for_definition(KoreParser((kompiled / "definition.kore").read_text()).definition())

    def assert_well_sorted(pattern):
        assert tuple(map(symbols.infer_sort, pattern.patterns)) == symbols.pattern_sorts(pattern), pattern.text
        return pattern

    for merged in [pyks, ours]:
        kore = krule_to_kore(definition, merged).pattern
        assert "LblAccountCellMapItem" in kore.text
        kore.right.bottom_up(assert_well_sorted)
    assert "K takes no #if in place of cells" in rules_text(after, "MERGED", "AWKWARD")
