package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
)

// Result is a verdict with its reasons.
type Result struct {
	Verdict smt.Verdict `json:"verdict"`
	// Obligations counts those that were proved, by syntax or by Z3.
	Obligations   int `json:"obligations"`
	SolverQueries int `json:"solver_queries"`
	// Findings says what is refuted or undecided, the refuted first.
	Findings []Finding `json:"findings,omitempty"`
	// Lemmas names the definition's smt-lemma rules that were assumed.
	Lemmas []string `json:"lemmas,omitempty"`
	// Trusted lists what Check left to K, each kind with its count.
	Trusted []string `json:"trusted,omitempty"`
	// SolverFailed is set if Z3 hung or died on some query.
	SolverFailed bool `json:"solver_failed,omitempty"`

	ofOneProof bool
}

// Finding is one claim that could not be proved.
type Finding struct {
	Verdict smt.Verdict `json:"verdict"`
	// Proof names the subproof that it is in, if any.
	Proof string `json:"proof,omitempty"`
	// Node is a node of the later proof, or 0 for the proof as a whole.
	Node kcfg.NodeID `json:"node,omitempty"`
	// From is the node above it from which the steps in question start.
	From    kcfg.NodeID `json:"from,omitempty"`
	Message string      `json:"message"`
	// Obligation is the implication that failed, in K syntax.
	Obligation     string            `json:"obligation,omitempty"`
	Counterexample map[string]string `json:"counterexample,omitempty"`
}

// String returns the finding on a few lines.
func (f Finding) String() string {
	var place string
	if f.Proof != "" {
		place = "subproof " + f.Proof + ": "
	}
	if f.Node != 0 {
		place += fmt.Sprintf("node %d: ", f.Node)
	}
	lines := []string{f.Verdict.String() + ": " + place + f.Message}
	if f.Obligation != "" {
		lines = append(lines, "  obligation: "+f.Obligation)
	}
	var values []string
	for _, name := range slices.Sorted(maps.Keys(f.Counterexample)) {
		values = append(values, name+" = "+f.Counterexample[name])
	}
	if values != nil {
		lines = append(lines, "  counterexample: "+strings.Join(values, ", "))
	}
	for i, line := range lines {
		lines[i] = term.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// Headline returns the verdict in words. Those for Check cannot be taken for the proof's own status.
func (r *Result) Headline() string {
	if !r.ofOneProof {
		return r.Verdict.String()
	}
	return map[smt.Verdict]string{smt.Proved: "no faults found", smt.Refuted: "faults found", smt.Undecided: "faults not ruled out"}[r.Verdict]
}

// String returns the verdict on one line, and then the findings.
func (r *Result) String() string {
	lines := []string{fmt.Sprintf("%s: %d obligations proved, with %d solver queries", r.Headline(), r.Obligations, r.SolverQueries)}
	for _, finding := range r.Findings {
		lines = append(lines, finding.String())
	}
	for _, what := range r.Trusted {
		lines = append(lines, "taken on trust: "+what)
	}
	return strings.Join(lines, "\n")
}
