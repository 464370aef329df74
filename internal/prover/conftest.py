import pytest
from pairs import SEMANTICS, pair
from prover import kompile


def pytest_addoption(parser):
    parser.addoption("--pairs", type=int, default=100, help="how many random pairs of function and caller to prove")


@pytest.fixture(scope="session")
def pairs(request):
    return [pair(seed) for seed in range(request.config.getoption("pairs"))]


@pytest.fixture(scope="session")
def kompiled(tmp_path_factory, pairs):
    """Mini, with the random functions."""
    source = tmp_path_factory.mktemp("semantics") / "calls.k"
    source.write_text(SEMANTICS.format(rules="".join(p.rules for p in pairs)))
    return kompile(source)
