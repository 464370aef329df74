"""Seeded random functions in the language mini, each with a caller whose truth is known."""

import itertools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from pyk.kast.inner import KApply, KInner, KRewrite, KSequence, KVariable
from pyk.kast.outer import KClaim
from pyk.kast.prelude.collections import map_of
from pyk.kast.prelude.kbool import andBool
from pyk.kast.prelude.kint import intToken, leInt

# Callers take inputs from this range, so that trying them all decides a claim.
INPUTS = range(-4, 5)

SEMANTICS = """requires "mini.k"
module CALLS
  imports MINI
  syntax Exp ::= call(Int, Exp, Exp) [symbol(call), seqstrict(2, 3)]
  syntax KItem ::= #call(Int, Int, Int) [symbol(#call)] | #then(KItem, KItem) [symbol(then)]
                 | #add(Int) [symbol(add)] | #assume(Bool) [symbol(assume)]
  rule <k> #then(A, B) => A ~> B ... </k>
  rule <k> #add(I) => .K ... </k> <ret> R => R +Int I </ret>
  rule <k> #assume(B) => .K ... </k> ensures B
{rules}endmodule
"""

# How a function leaves its result, and how its caller reads it.
READERS = {"ret": "#ret", "out": "#dec", "opt": "#get", "store": "#load"}
COMPARISONS = {"<Int": operator.lt, "<=Int": operator.le, "==Int": operator.eq}

State = dict[str, int]


class Failed(Exception):
    """The run reached #fail."""


class Vanished(Exception):
    """An assumption was false."""


@dataclass(frozen=True)
class Code:
    """A piece of a function: its text in K, and what it does to the arguments I and J and the cells."""

    text: str
    run: Callable[[State], Any]


def number(random: Random) -> Code:
    name, n = random.choice("IJ"), random.randint(-3, 3)
    return random.choice(
        [
            Code(str(n), lambda s: n),
            Code(name, lambda s: s[name]),
            Code(f"{name} +Int {n}", lambda s: s[name] + n),
            Code(f"{n} *Int {name}", lambda s: n * s[name]),
            Code("I -Int J", lambda s: s["I"] - s["J"]),
        ]
    )


def condition(random: Random) -> Code:
    name, n, comparison = random.choice("IJ"), random.randint(-2, 2), random.choice(list(COMPARISONS))
    right = Code("J", lambda s: s["J"]) if name == "I" and random.random() < 0.3 else Code(str(n), lambda s: n)
    return Code(f"{name} {comparison} {right.text}", lambda s: COMPARISONS[comparison](s[name], right.run(s)))


def when(test: Code, yes: Code, no: Code) -> Code:
    return Code(f"#when({test.text}, {yes.text}, {no.text})", lambda s: (yes if test.run(s) else no).run(s))


def then(first: Code, second: Code) -> Code:
    return Code(f"#then({first.text}, {second.text})", lambda s: (first.run(s), second.run(s)))


def add(value: Code) -> Code:
    return Code(f"#add({value.text})", lambda s: s.update(ret=s["ret"] + value.run(s)))


def stop(error: type[Exception]) -> None:
    raise error


END = Code("#end", lambda s: None)


def ending(random: Random, kind: str) -> Code:
    value = number(random)
    text = {"ret": "#setRet({})", "out": "#setOut({})", "opt": "#setOpt(some({}))", "store": "#store({})"}[kind]
    result = Code(text.format(value.text), lambda s: s.update({kind: value.run(s)}))
    match random.randrange(16):
        case 0:
            return END
        case 1:
            return Code("#fail", lambda s: stop(Failed))
        case 2:
            test = condition(random)
            return then(Code(f"#assume({test.text})", lambda s: test.run(s) or stop(Vanished)), result)
        case 3 if kind == "ret":
            quotient = Code("#div(I)", lambda s: s.update(ret=int(100 / s["I"])))
            return when(Code("I ==Int 0", lambda s: s["I"] == 0), result, quotient)
        case 3 | 4 | 5 if kind == "opt":
            return Code("#setOpt(none)", lambda s: s.update(opt=0))
    return result


def body(random: Random, kind: str, tests: int) -> Code:
    if tests == 0:
        return ending(random, kind)
    left = random.randrange(tests)
    return when(condition(random), body(random, kind, left), body(random, kind, tests - 1 - left))


def variable(name: str) -> KInner:
    return KApply(name)


@dataclass(frozen=True)
class Pair:
    name: str
    rules: str
    """The function, as rules of K."""
    function: KClaim
    caller: KClaim
    is_true: bool


def pair(seed: int) -> Pair:
    random = Random(seed)
    kind, tests = random.choice(["ret"] * 4 + ["out", "out", "opt", "store"]), random.randint(1, 3)
    code = body(random, kind, tests)
    if kind == "ret" and random.random() < 0.3:  # independent conditions, on a cell that the function reads
        first, second = (when(condition(random), add(number(random)), add(number(random))) for _ in range(2))
        code, tests = then(first, then(second, END)), 3
    count = random.randint(2, 3) if tests == 1 else 2
    calls = [(target, random.choice("abc"), random.choice("abc")) for target in "abc"[:count]]

    sums, fails = [], False
    for inputs in itertools.product(INPUTS, repeat=3):
        state = dict(zip("abc", inputs, strict=True), ret=0, out=0, opt=0, store=0)
        try:
            for target, i, j in calls:
                state.update(I=state[i], J=state[j])
                code.run(state)
                state[target] = state[kind]
            sums.append(state["a"] + state["b"])
        except Failed:
            fails = True
        except Vanished:
            pass
    # The bound is the tightest true one, or just false.
    bound = max(sums, default=0) - random.choice([0, 0, 1])

    program: KInner = KApply("assert", KApply("le", KApply("plus", variable("a"), variable("b")), intToken(bound)))
    for target, i, j in reversed(calls):
        call = KApply("call", intToken(seed), variable(i), variable(j))
        program = KApply("seq", KApply("assign", variable(target), call), program)
    rules = f"  rule <k> call({seed}, I:Int, J:Int) => #call({seed}, I, J) ~> {READERS[kind]} ... </k>\n"
    rules += f"  rule <k> #call({seed}, I:Int, J:Int) => {code.text} ... </k>\n"
    return Pair(f"f{seed}", rules, function(seed), caller(program), not fails and all(n <= bound for n in sums))


CELLS = {"env": "Map", "ret": "Int", "output": "Bytes", "option": "Opt", "storage": "Map", "log": "List"}


def configuration(k: KInner, **starts: KInner) -> KInner:
    cells = [
        KApply(
            f"<{name}>", KRewrite(starts.get(name, KVariable(name.upper(), sort)), KVariable(f"?{name.upper()}", sort))
        )
        for name, sort in CELLS.items()
    ]
    counter = KApply("<generatedCounter>", KVariable("COUNTER", "Int"))
    return KApply("<generatedTop>", KApply("<T>", KApply("<k>", k), *cells), counter)


def function(seed: int) -> KClaim:
    call = KApply("#call", intToken(seed), KVariable("X", "Int"), KVariable("Y", "Int"))
    return KClaim(configuration(KSequence(KRewrite(call, KApply("halt")), KVariable("REST", "K"))))


def caller(program: KInner) -> KClaim:
    zero, inputs = intToken(0), {variable(name): KVariable(name.upper(), "Int") for name in "abc"}
    body = configuration(
        KRewrite(KSequence(program), KSequence()),
        env=map_of(inputs),
        ret=zero,
        output=KApply("buf", zero),
        option=KApply("none"),
        storage=KApply("Map:update", KVariable("STORAGE", "Map"), zero, zero),
    )
    least, most = intToken(INPUTS[0]), intToken(INPUTS[-1])
    return KClaim(body, requires=andBool([andBool([leInt(least, v), leInt(v, most)]) for v in inputs.values()]))
