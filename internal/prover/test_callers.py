"""Callers get the same verdict with no summary, a minimized one and a merged one."""

from collections import Counter

from prover import compiled_rules, in_parallel, kompile, labelled, mini_claims, run, start
from text import rules_text, write_definition

# The commands that make each kind of summary. pyk makes rules of the proof, or else K compiles the text of `rules`.
FORMS = {
    "minimized": ["minimize"],
    "merged": ["pushdown"],
    "merged text": ["pushdown"],
    "implications text": ["pushdown", "--implications"],
}
FUNCTIONS = ["abs", "clamp", "quot", "enc", "opt", "put"]


class Summaries:
    def __init__(self, kompiled, folder, functions):
        self.kompiled, self.folder = kompiled, folder

        def prove_function(name):
            with start(kompiled) as prover:
                return prover.prove(labelled(functions[name], name), folder / "functions").verdict

        (folder / "functions").mkdir()
        (folder / "none").mkdir()
        assert "unfinished" not in list(in_parallel(prove_function, functions))
        definition, texts = ["--definition", kompiled / "compiled.json"], {}
        for form, command in FORMS.items():
            run("kcfgtool", *command, folder / "functions", "-o", folder / form, *definition)
            for name in functions if form.endswith("text") else ():
                module = f"{form}-{name}".upper().replace(" ", "-")
                texts[module] = rules_text(folder / form / name, module, "CALLS", *definition)
        source = write_definition(folder / "summaries.k", kompiled.with_name("calls.k"), texts)
        self.compiled = compiled_rules(kompile(source))

    def prove(self, name, claim, function, lemmas=()):
        """Return a caller's outcome with each kind of summary. The lemmas are claims that it may use unproved."""
        with start(self.kompiled) as prover:
            return {form: self.prove_with(form, prover, name, claim, function, lemmas) for form in ["none", *FORMS]}

    def prove_with(self, form, prover, name, claim, function, lemmas):
        caller, folder = labelled(claim, f"{name}-{form}".replace(" ", "-")), self.folder / form
        module, summaries = None, [prover.state(lemma, folder).id for lemma in lemmas]
        if form.endswith("text"):
            rules = self.compiled.get(f"{form}-{function}".upper().replace(" ", "-"), {})
            module = prover.add_rules(caller.label.upper(), rules.values())
        elif form != "none":
            summaries.append(function)
        return prover.prove(caller, folder, summaries, module)


def show(name, outcomes):
    cells = (f"{o.verdict:10} {o.nodes:4} {o.branches:4} {o.seconds:6.2f}" for o in outcomes.values())
    print(f"{name:20}", *cells, sep=" | ", flush=True)


def show_heading():
    print("\nverdict, nodes, branches, and CPU seconds of pyk and the server")
    print(f"{'caller':20}", *(f"{form:27}" for form in ["none", *FORMS]), sep=" | ")


def faults(name, outcomes, is_true):
    finished = {form: o for form, o in outcomes.items() if o.verdict != "unfinished"}
    for form, outcome in finished.items():
        if (outcome.verdict == "passes") != is_true:
            yield f"{name} is {is_true}, and {outcome.verdict} with the summary: {form}"
    if "minimized" in finished:
        for form in ["merged", "merged text"]:
            if form not in finished or outcomes[form].branches > outcomes["minimized"].branches:
                yield f"{name} has more branches with the summary: {form}"


def test_the_claims_of_mini(kompiled, tmp_path):
    claims = mini_claims()
    summaries = Summaries(kompiled, tmp_path, {name: claims[name] for name in FUNCTIONS})
    callers = {name: function for name in sorted(claims) for function in FUNCTIONS if name.startswith(function)}
    show_heading()
    results = {}
    for name, function in [*callers.items(), ("loop-user", "clamp")]:
        if name not in FUNCTIONS:
            lemmas = [labelled(claims["loop"], "loop")] if name == "loop-user" else []
            results[name] = summaries.prove(name, claims[name], function, lemmas)
            show(name, results[name])
    four = results["clamp4"]
    ratio = four["minimized"].seconds / four["merged"].seconds
    print(f"At four calls, merged is {ratio:.0f} times as fast as minimized ({four['minimized'].verdict}).")

    assert [fault for name in results for fault in faults(name, results[name], "false" not in name)] == []
    for name in ["clamp3", "clamp4"]:
        for form in ["merged", "merged text"]:
            outcome = results[name][form]
            assert (outcome.verdict, outcome.nodes, outcome.branches) == ("passes", 3, 1), (name, form)


def test_random_pairs(kompiled, pairs, tmp_path):
    summaries = Summaries(kompiled, tmp_path, {p.name: p.function for p in pairs})
    show_heading()
    results, found = [], []
    proved = in_parallel(lambda p: summaries.prove(f"calls-{p.name}", p.caller, p.name), pairs)
    for p, outcomes in zip(pairs, proved, strict=True):
        results.append(outcomes)
        show(f"{p.name}, {'true' if p.is_true else 'false'}", outcomes)
        found += faults(p.name, outcomes, p.is_true)
    for form in results[0]:
        column = [outcomes[form] for outcomes in results]
        totals = (sum(getattr(outcome, field) for outcome in column) for field in ["nodes", "branches", "seconds"])
        print("{}: {} nodes, {} branches, {:.1f} s".format(form, *totals), dict(Counter(o.verdict for o in column)))

    assert found == []
    verdicts = Counter(outcomes["merged"].verdict for outcomes in results)
    assert min(verdicts["passes"], verdicts["fails"]) >= len(pairs) // 5
    assert sum(outcomes["merged"].branches < outcomes["minimized"].branches for outcomes in results) >= len(pairs) // 2
