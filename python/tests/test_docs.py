"""The manual's examples, run in order in a Kontrol project."""

import re
import shutil
import subprocess

import pytest
from pyk.cterm import CTerm
from pyk.kast.inner import KVariable
from pyk.kast.manip import set_cell
from pyk.proof import APRProof
from support import DEMO, ROOT, EvmLike, rules

NAME = "src%Vault.withdraw(uint256):0"


@pytest.fixture
def proofs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DEMO, tmp_path / "out" / "proofs" / NAME)
    return tmp_path / "out" / "proofs"


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
    assert found
    return found


def test_python_page(proofs):
    scope = {"semantics": EvmLike()}
    for block in blocks("python.md", "python"):
        exec(block, scope)

    concrete = scope["proof"].kcfg.covers()[0].source.cterm
    symbolic = CTerm(set_cell(concrete.config, "STATUSCODE_CELL", KVariable("STATUS")))
    assert scope["mergeable"](concrete, concrete)
    assert not scope["mergeable"](concrete, symbolic)


def test_kontrol_page(proofs):
    def summary_size():
        proof = APRProof.read_proof_data(proofs, NAME)
        assert proof.passed
        return rules(proof.kcfg)

    original = summary_size()
    sizes = []
    for block in blocks("kontrol.md", "sh"):
        subprocess.run(["sh", "-ec", block], check=True)
        sizes.append(summary_size())
    *untouched, shrunk, _gated, restored = sizes
    assert set(untouched) == {original}
    assert shrunk < restored <= original
