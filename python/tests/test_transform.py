"""In memory, the client gives exactly what pyk reads from the command's files."""

import json
import shutil
from pathlib import Path

import pytest
from pyk.cterm import CTerm
from pyk.kast.inner import KApply, KAs, KRewrite, KSequence, KSort, KToken, KVariable
from pyk.kast.prelude.kbool import FALSE, TRUE
from pyk.kcfg import KCFG
from pyk.kore.rpc import LogOrigin, LogRewrite, RewriteSuccess
from pyk.proof import APRProof, RefutationProof
from support import CASES, EvmLike, case, contents, files, rules

import kcfgtool
from kcfgtool._server import Server


@pytest.mark.parametrize("path", sorted(CASES.glob("*.json")), ids=lambda path: path.stem)
def test_graphs(path, tmp_path):
    graph = case(path.stem)
    for transformation in (kcfgtool.minimize, kcfgtool.pushdown, kcfgtool.expand):
        before = contents(graph)
        result = transformation(graph)
        path = transformation(path, output=tmp_path / transformation.__name__)
        assert type(result) is KCFG
        assert contents(result) == contents(KCFG.from_json(path.read_text()))
        assert contents(graph) == before
        graph = result


def test_real_proofs(real_proof, tmp_path):
    def mergeable(a, b):
        try:
            return EvmLike().is_mergeable(a, b)
        except ValueError:
            return False

    proof = APRProof.read_proof_data(real_proof.parent, real_proof.name)
    before = contents(proof.kcfg), files(real_proof)
    small = kcfgtool.pushdown(proof, mergeable=mergeable)
    path = kcfgtool.pushdown(real_proof, mergeable=mergeable, output=tmp_path)
    assert (contents(proof.kcfg), files(real_proof)) == before

    stored = APRProof.read_proof_data(tmp_path, path.name)
    assert contents(small.kcfg) == contents(stored.kcfg)
    assert (small.status, small.logs, small.exec_time) == (proof.status, proof.logs, proof.exec_time)
    assert len(small.as_rules()) == rules(small.kcfg) <= rules(proof.kcfg)
    assert kcfgtool.verify(real_proof, small)
    assert kcfgtool.verify(proof, kcfgtool.expand(small))


def test_options_reach_the_server(demo):
    variants = [{}, {"keep_splits": True}, {"no_minimize": True}, {"merge_on": ["k"]}]
    graphs = [kcfgtool.pushdown(demo, **options).kcfg.to_json() for options in variants]
    assert len(set(graphs)) == len(variants)
    assert kcfgtool.pushdown(demo, merge_on="k").kcfg.to_json() == graphs[-1]


def test_implications_warn_and_show_the_same_cases(demo):
    with pytest.warns(UserWarning, match="pyk cannot use") as caught:
        implied = kcfgtool.pushdown(demo, implications=True)
    assert caught[0].filename == __file__
    usual = kcfgtool.pushdown(demo)
    assert contents(implied.kcfg) != contents(usual.kcfg)
    assert kcfgtool.verify(demo, implied)
    assert not kcfgtool.diff(usual, implied)


def test_open_leaves_merge_only_when_asked(demo):
    for cover in demo.kcfg.covers():
        demo.kcfg.remove_cover(cover.source.id, demo.target)
    assert not kcfgtool.pushdown(demo).kcfg.merged_edges()
    assert kcfgtool.pushdown(demo, merge_open=True).kcfg.merged_edges()


def test_the_result_is_independent_of_its_argument(demo, folder):
    before = demo.dict, files(folder)
    small = kcfgtool.pushdown(demo)
    assert small.kcfg.node(small.init) is demo.kcfg.node(demo.init)

    small.add_bounded(small.init)
    small.add_terminal(small.init)
    small.logs[small.init] = ()
    small.kcfg.add_alias("start", small.init)
    small.add_subproof(RefutationProof("other", [TRUE], FALSE))
    small.prune(small.init)
    small.write_proof_data()
    assert (demo.dict, files(folder)) == before


def test_all_but_the_graph_is_kept(demo, folder):
    refuted, bounded = (cover.source for cover in demo.kcfg.covers()[:2])
    for node in (refuted, bounded):
        demo.kcfg.remove_cover(node.id, demo.target)
    shutil.copytree(folder / "demo", folder / "lemma")
    demo.read_subproof_data("lemma")
    refutation = RefutationProof("refutation", [TRUE], FALSE, proof_dir=folder)
    refutation.write_proof_data()
    demo.add_subproof(refutation)
    demo.node_refutations[refuted.id] = refutation
    demo.add_bounded(bounded.id)
    demo.bmc_depth = 3
    demo.logs[refuted.id] = (LogRewrite(origin=LogOrigin.BOOSTER, result=RewriteSuccess(rule_id="rule")),)
    demo.set_exec_time(12.5)
    demo.write_proof_data()
    original = json.loads((folder / "demo" / "proof.json").read_text())

    small = kcfgtool.pushdown(demo, proof_dir=folder)
    assert kcfgtool.verify(demo, small)
    assert kcfgtool.verify(folder / "demo", small)
    small.write_proof_data()

    saved = json.loads((folder / "demo" / "proof.json").read_text())
    assert saved | {"terminal": []} == original | {"terminal": []}
    stored = APRProof.read_proof_data(folder, "demo")
    assert contents(stored.kcfg) == contents(small.kcfg)
    assert [node.id for node in stored.bounded] == [bounded.id]
    assert stored.status == demo.status
    assert {int(path.stem) for path in (folder / "demo/kcfg/nodes").iterdir()} == {n.id for n in small.kcfg.nodes}
    assert kcfgtool.verify(demo, folder / "demo")


def test_cached_steps_are_dropped(demo):
    demo._next_steps[demo.init] = object()
    assert kcfgtool.minimize(demo)._next_steps == {}
    assert demo.init in demo._next_steps


def test_conditions_that_only_the_edge_has_are_kept():
    graph = case("merge_basic")
    first, second = graph.edges()
    graph.remove_node(second.target.id)
    graph.let_node(first.target.id, CTerm(first.target.cterm.config))
    graph.create_edge(second.source.id, first.target.id, second.depth, second.rules)

    merged = kcfgtool.pushdown(graph)
    assert [edge.target.id for edge in merged.merged_edges()] == [first.target.id]
    assert kcfgtool.verify(graph, merged)
    assert rules(kcfgtool.expand(merged)) == 2
    assert kcfgtool.verify(graph, KCFG.from_dict(merged.to_dict())).verdict == "undecided"


def test_every_kind_of_term_and_deep_ones():
    deep = KVariable("X")
    for i in range(3000):
        deep = KApply("_:_", KToken(str(i), "Int"), deep)
    odd = KApply(
        "<odd>",
        KToken('"\u00e9\\n\U0001f600\u2028"', "String"),
        KToken("1", KSort("MInt", [KSort("8")])),
        KSequence(),
        KRewrite(KAs(KVariable("X"), KVariable("Y", "Int")), KSequence(TRUE, FALSE)),
    )
    graph = KCFG(optimize_memory=False)
    for i in range(3):
        graph.create_node(CTerm(KApply("<top>", KApply("<stack>", deep), odd, KApply("<pc>", KToken(str(i), "Int")))))
    graph.create_edge(1, 2, 1)
    graph.create_edge(2, 3, 1)
    assert [node.id for node in kcfgtool.minimize(graph).nodes] == [1, 3]


def test_the_server_can_send_every_kind_of_term(tmp_path):
    odd = KApply("<odd>", KToken("\u00e9\n", KSort("MInt", [KSort("8")])), KRewrite(KSequence(), KVariable("Y")))
    graph = KCFG(optimize_memory=False)
    source = case("merge_basic")
    for node in source.nodes:
        graph.add_node(node.let(CTerm(KApply("<top>", node.cterm.config, odd), node.cterm.constraints)))
    for successor in source.edges() + source.splits():
        graph.add_successor(type(successor).from_dict(successor.to_dict(), graph._nodes))
    (tmp_path / "in.json").write_text(graph.to_json())
    asked = []
    kcfgtool.pushdown(tmp_path / "in.json", output=tmp_path / "out.json", mergeable=lambda *pair: asked.extend(pair))
    assert asked == [edge.target.cterm for edge in graph.edges()]


def test_nothing_is_sent_twice_or_from_disk(demo, monkeypatch):
    requests = []
    send = Server._send
    monkeypatch.setattr(Server, "_send", lambda self, message: requests.append(message) or send(self, message))
    kcfgtool.verify(demo, APRProof.from_dict(demo.dict))
    kcfgtool.check(demo.proof_subdir)

    in_memory, on_disk = (request["params"] for request in requests)
    entries = [json.dumps(entry) for entry in in_memory.pop("terms")]
    assert len(entries) == len(set(entries))
    assert all(entry.count('"KApply"') <= 1 for entry in entries)
    assert "KApply" not in json.dumps(in_memory)
    assert on_disk == {"terms": [], "proof": str(demo.proof_subdir)}


def test_a_path_gives_a_new_path(folder, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with pytest.raises(kcfgtool.InputError):
        kcfgtool.pushdown(folder / "demo", merge_on=["nothing"])
    assert not list(scratch.iterdir())

    for source in (folder / "demo", CASES / "merge_basic.json"):
        result = kcfgtool.pushdown(str(source))
        assert isinstance(result, Path)
        assert (result.parents[1], result.name, result.is_dir()) == (scratch, source.name, source.is_dir())
        assert kcfgtool.verify(source, result)


def test_output_replaces_only_by_force_and_never_the_input(folder, tmp_path):
    before = files(folder)
    first = kcfgtool.minimize(folder / "demo", output=tmp_path / "out")
    with pytest.raises(kcfgtool.InputError, match="force"):
        kcfgtool.pushdown(folder / "demo", output=tmp_path / "out")
    assert kcfgtool.pushdown(folder / "demo", output=tmp_path / "out", force=True) == first
    with pytest.raises(kcfgtool.InputError, match="would change the input"):
        kcfgtool.pushdown(folder / "demo", output=folder, force=True)
    assert files(folder) == before
