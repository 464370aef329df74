"""explain, gate, diff, list_proofs, show and rules, on paths and in memory."""

import subprocess
from xml.etree import ElementTree

import pytest
from pyk.proof import APRProof
from support import files

import kcfgtool


def command(*arguments):
    return subprocess.run(["kcfgtool", *arguments], capture_output=True, text=True, check=False).stdout


def test_explain(demo):
    assert kcfgtool.explain(demo).leaves == []
    cover = demo.kcfg.covers()[0]
    demo.kcfg.remove_cover(cover.source.id, cover.target.id)
    explanation = kcfgtool.explain(demo)
    [leaf] = explanation.leaves
    assert (leaf["node"], leaf["model"], leaf["fits_target"]) == (cover.source.id, "checked", True)
    assert f"node {cover.source.id} is " in str(explanation)

    path = demo.proof_subdir
    assert str(kcfgtool.explain(path, nodes=[cover.source.id])) == command("explain", path, f"--node={cover.source.id}")
    with pytest.raises(kcfgtool.InputError, match="no node 999"):
        kcfgtool.explain(demo, nodes=[999])


def test_gate(folder, demo):
    assert kcfgtool.gate(folder)
    assert kcfgtool.gate(demo)
    demo.admit()
    verdict = kcfgtool.gate(demo)
    assert not verdict
    assert [reason["state"] for reason in verdict.proofs[0]["reasons"]] == ["admitted"]
    assert kcfgtool.gate(demo, allow="admitted=demo")

    (folder / "demo:1" / "kcfg" / "nodes").mkdir(parents=True)
    verdict = kcfgtool.gate(folder, allow=["bounded"])
    assert not verdict
    assert verdict.unused == ("bounded",)
    assert str(verdict) == command("gate", folder, "--allow", "bounded")
    assert ElementTree.fromstring(verdict.junit).find("testsuite").get("failures") == "1"
    rows = kcfgtool.list_proofs(folder)
    assert [(row["id"], row["latest"], row["states"]) for row in rows] == [
        ("demo", False, []),
        ("demo:1", True, ["unsaved"]),
    ]


def test_diff(folder, demo):
    assert not kcfgtool.diff(folder, kcfgtool.pushdown(demo))
    cover = demo.kcfg.covers()[0]
    demo.kcfg.remove_cover(cover.source.id, cover.target.id)
    changes = kcfgtool.diff(folder / "demo", demo)
    assert changes
    [branch] = changes.proofs[0]["branches"]
    assert (branch["old"]["status"], branch["new"]["status"]) == ("passed", "failing")
    assert "PASSED => FAILED" in str(changes)


def test_show_and_rules(folder, demo):
    expected = command("show", folder / "demo", "--cells", "pc", "--node", "1", "--node-delta", "1,3")
    for proof in (folder, demo):
        shown = kcfgtool.show(proof, cells="pc", nodes=[1], deltas=[(1, 3)])
        assert sorted(shown.splitlines()) == sorted(expected.splitlines())  # pyk reorders constraints
    module = kcfgtool.rules(demo, module="M", imports="EVM")
    assert (module.name, [i.name for i in module.imports]) == ("M", ["EVM"])
    assert len(module.rules) == len(kcfgtool.rules(folder / "demo").rules) > 0


def test_in_place_and_drop_logs(folder, demo):
    demo.logs = {node.id: () for node in demo.kcfg.nodes}
    demo.write_proof_data()
    kept = {node.id for node in kcfgtool.pushdown(demo).kcfg.nodes} & set(demo.logs)
    assert set(kcfgtool.pushdown(demo, drop_logs=True).logs) == kept < set(demo.logs)
    assert kcfgtool.pushdown(folder / "demo", in_place=True, drop_logs=True) == folder / "demo"
    assert set(APRProof.read_proof_data(folder, "demo").logs) == kept


def test_nothing_is_written_into_an_input(folder, demo):
    before = files(folder)
    with pytest.raises(kcfgtool.InputError, match="would change the input"):
        kcfgtool.pushdown(demo, proof_dir=folder / "demo" / "out")
    with pytest.raises(kcfgtool.InputError, match="would change the input"):
        kcfgtool.pushdown(folder / "demo", output=folder / "demo" / "kcfg" / "out")
    assert files(folder) == before
