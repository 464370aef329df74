"""Callbacks, verdicts, errors and processes."""

import json
import logging
import os
import pickle
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyk.cterm import CTerm
from pyk.kast.inner import KApply
from pyk.kast.manip import set_cell
from pyk.kcfg import KCFG
from support import CASES, EvmLike, case, contents, rules

import kcfgtool
from kcfgtool._results import read_error


def assert_no_child_is_left():
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_the_callback_decides_and_gets_the_callers_own_states(demo):
    asked = []

    def mergeable(a, b):
        asked.append(frozenset((id(a), id(b))))
        return EvmLike().is_mergeable(a, b)

    same = kcfgtool.pushdown(demo, merge_on=["statusCode", "program"])
    assert contents(kcfgtool.pushdown(demo, mergeable=mergeable).kcfg) == contents(same.kcfg)
    assert len(asked) == len(set(asked))
    assert asked[0] <= {id(node.cterm) for node in demo.kcfg.nodes}
    assert rules(kcfgtool.pushdown(demo, mergeable=lambda a, b: False).kcfg) == rules(kcfgtool.minimize(demo).kcfg)


@pytest.mark.parametrize("error", [ValueError("symbolic"), BrokenPipeError(), KeyboardInterrupt()])
def test_an_exception_in_the_callback_reaches_the_caller(error, demo, tmp_path):
    def mergeable(a, b):
        raise error

    for proof, options in ((demo, {}), (demo.proof_subdir, {"output": tmp_path / "out"})):
        with pytest.raises(type(error)) as raised:
            kcfgtool.pushdown(proof, mergeable=mergeable, **options)
        assert raised.value is error
    assert not (tmp_path / "out").exists()
    assert_no_child_is_left()


def test_a_hung_z3_ends_with_the_call(script):
    z3 = script("z3", 'echo $$ > "$0.new"; mv "$0.new" "$0.pid"; exec sleep 600')
    pid = z3.with_suffix(".pid")

    def eventually(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def is_running():
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid.read_text().strip()], capture_output=True).stdout
        return state.strip()[:1] not in (b"", b"Z")

    def interrupt(a, b):
        eventually(lambda: pid.exists() and is_running())
        raise InterruptedError

    with pytest.raises(InterruptedError):
        kcfgtool.pushdown(case("merge_basic"), mergeable=interrupt, z3=z3)
    eventually(lambda: not is_running())


def test_calls_from_threads_and_callbacks():
    graph = case("merge_three_way")
    with ThreadPoolExecutor(3) as pool:
        nested = pool.map(lambda g: kcfgtool.pushdown(g, mergeable=lambda a, b: kcfgtool.verify(g, g)), [graph] * 3)
    assert [rules(result) for result in nested] == [1, 1, 1]
    assert_no_child_is_left()


def test_check_says_what_it_left_to_k(real_proof):
    report = json.loads(subprocess.run(["kcfgtool", "check", real_proof, "--json"], capture_output=True).stdout)
    assert list(kcfgtool.check(real_proof).trusted) == report["proofs"][0]["verification"].get("trusted", [])


def test_only_a_proved_verdict_is_true(demo, script):
    proved = kcfgtool.check(demo)
    assert (bool(proved), proved.verdict, proved.findings) == (True, "proved", ())
    assert proved.obligations > 0

    refuted = kcfgtool.check(case("merge_not_exhaustive"))
    assert (bool(refuted), refuted.verdict) == (False, "refuted")
    assert refuted.findings[0].node == 1
    assert "X" in refuted.findings[0].counterexample

    undecided = kcfgtool.check(case("merge_three_way"), z3=script("z3", "exec sleep 600"), timeout=0.01)
    assert (bool(undecided), undecided.verdict, undecided.solver_failed) == (False, "undecided", True)


def test_verify_sees_a_lost_constraint():
    graph = case("merge_basic")
    merged = kcfgtool.pushdown(graph)
    node = merged.merged_edges()[0].target
    merged.let_node(node.id, CTerm(node.cterm.config))
    assert kcfgtool.verify(graph, merged).verdict == "refuted"


def test_the_log_tells_what_was_left_out(caplog, script):
    caplog.set_level(logging.INFO, "kcfgtool")
    kcfgtool.pushdown(case("merge_not_exhaustive"))
    assert "not exhaustive" in caplog.text
    graph = case("merge_basic")
    graph.remove_cover(5, 2)
    graph.remove_cover(6, 2)
    end = graph.node(5).cterm
    graph.let_node(5, CTerm(set_cell(end.config, "Y_CELL", KApply("unknown", [end.cell("X_CELL")])), end.constraints))
    assert rules(kcfgtool.pushdown(graph, merge_on="k")) == 2
    assert rules(kcfgtool.pushdown(graph, merge_on="k", assume_total=["unknown"])) == 1
    assert "assumed total: ['unknown']" in caplog.text
    assert rules(kcfgtool.pushdown(case("merge_three_way"), z3=script("z3", "exit 1"))) == 3
    assert "Z3 hung or died" in caplog.text


def test_bad_arguments(demo, tmp_path):
    (tmp_path / "damaged.json").write_text('{"nodes":\n[}')
    for call, error, cause in [
        (lambda: kcfgtool.check(tmp_path / "damaged.json"), kcfgtool.InputError, "damaged.json: line 2"),
        (lambda: kcfgtool.check(tmp_path / "absent"), kcfgtool.InputError, "no such file"),
        (lambda: kcfgtool.check(KCFG()), kcfgtool.InputError, "no nodes"),
        (lambda: kcfgtool.check(demo, definition=tmp_path), kcfgtool.InputError, "compiled.json"),
        (lambda: kcfgtool.check(demo, timeout=0), kcfgtool.Error, "must be positive"),
        (lambda: kcfgtool.pushdown(demo, z3=tmp_path / "absent"), kcfgtool.Error, "z3 was not found"),
        (lambda: kcfgtool.check(demo.dict), TypeError, "not dict"),
        (lambda: kcfgtool.check(demo, output=tmp_path), TypeError, "output"),
        (lambda: kcfgtool.minimize(demo, keep_splits=True), TypeError, "keep_splits"),
        (lambda: kcfgtool.minimize(demo, output=tmp_path), TypeError, "output"),
        (lambda: kcfgtool.minimize(demo.kcfg, proof_dir=tmp_path), TypeError, "proof_dir"),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert_no_child_is_left()


def test_a_missing_or_dying_command(script, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(kcfgtool.Error, match="not on PATH"):
        kcfgtool.check(CASES / "merge_basic.json")
    script("kcfgtool", "printf '{\"result\":'; echo out of memory >&2; exit 2")
    with pytest.raises(kcfgtool.Error, match=r"without an answer\. out of memory"):
        kcfgtool.check(case("merge_basic"))


def test_an_unproved_error_survives_a_process_pool():
    error = read_error({"code": 3, "message": "unproved", "data": {"verdict": "undecided", "obligations": 0}})
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.verification.verdict) == (kcfgtool.UnprovedError, "unproved", "undecided")
