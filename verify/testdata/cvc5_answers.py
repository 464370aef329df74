"""Print, as JSON, what cvc5 answers to each SMT-LIB file below a directory."""

import json
import sys
from pathlib import Path

import cvc5


def answer(path):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", "120000")
    parser = cvc5.InputParser(solver)
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, str(path))
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager())
    return said.strip()


print(json.dumps({str(path): answer(path) for path in Path(sys.argv[1]).rglob("*.smt2")}))
