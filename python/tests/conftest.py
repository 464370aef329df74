import os
import shutil
from pathlib import Path

import pytest
from pyk.proof import APRProof
from support import DEMO

# Small, with covers, with merged nodes that stay, and of 32 branches.
USUAL_PROOFS = ["kontrol/*", "swapvm/*acceptsWhenever*", "swapvm/*NeverFires*", "swapvm/*FiresWhenBothZero*"]


def pytest_addoption(parser):
    parser.addoption("--whole-corpus", action="store_true", help="take every real proof in KCFG_CORPUS")


def pytest_generate_tests(metafunc):
    if "real_proof" not in metafunc.fixturenames:
        return
    if not (corpus := os.environ.get("KCFG_CORPUS")):
        metafunc.parametrize("real_proof", [pytest.param(None, marks=pytest.mark.skip("KCFG_CORPUS is not set"))])
        return
    paths = []
    for pattern in ["kontrol/*", "swapvm/*"] if metafunc.config.getoption("whole_corpus") else USUAL_PROOFS:
        found = sorted(record.parent for record in Path(corpus).glob(f"{pattern}/proof.json"))
        assert found, f"{corpus} has no {pattern}"
        paths += found
    metafunc.parametrize("real_proof", paths, ids=lambda path: path.name.rpartition("%")[2].partition("(")[0])


@pytest.fixture
def folder(tmp_path):
    """A folder of proofs that holds the demo."""
    shutil.copytree(DEMO, tmp_path / "proofs" / "demo")
    return tmp_path / "proofs"


@pytest.fixture
def demo(folder):
    return APRProof.read_proof_data(folder, "demo")


@pytest.fixture
def script(tmp_path):
    """Make a shell script that stands in for a program."""

    def make(name, body):
        path = tmp_path / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return make
