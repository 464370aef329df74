"""A user's program: frontend.py PROOF FOLDER."""

import sys
from importlib.resources import files
from pathlib import Path

from pyk.proof import APRProof

import kcfgtool

assert Path(kcfgtool.__file__).is_relative_to(sys.prefix)
assert files(kcfgtool).joinpath("py.typed").is_file()

source = Path(sys.argv[1])
proof = APRProof.read_proof_data(source.parent, source.name)
kcfgtool.pushdown(proof, proof_dir=sys.argv[2]).write_proof_data()
