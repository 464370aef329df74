package explain

import (
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
)

// Result holds the explanation of each proof of a selection.
type Result struct {
	Proofs []*Proof `json:"proofs"`
}

// Proof is the explanation of one proof. Terms are K text.
type Proof struct {
	ID string `json:"id"`
	// Status is "" for a graph with no target.
	Status proof.Status `json:"status,omitempty"`
	// Leaves are the failing ones and then the pending ones, or the nodes that were asked for.
	Leaves []*Leaf `json:"leaves"`
	// Subproofs are those that have not passed.
	Subproofs []Subproof `json:"subproofs,omitempty"`
	// Error says why a proof of a folder could not be explained.
	Error string `json:"error,omitempty"`

	err error
}

// Subproof names a proof that keeps another from passing.
type Subproof struct {
	ID     string       `json:"id"`
	Status proof.Status `json:"status"`
}

// Leaf is the explanation of one node.
type Leaf struct {
	Node kcfg.NodeID `json:"node"`
	// Standing is "" for a node that is no leaf.
	Standing proof.Standing `json:"standing,omitempty"`
	// Stuck is set if no rule applies to the node.
	Stuck bool `json:"stuck,omitempty"`
	// Conditions are those of the branches from init to the node, in order.
	Conditions []string `json:"conditions"`
	// Merges are the merged edges on the way that leave open which case is taken.
	Merges []Merge `json:"merges,omitempty"`
	// At is the first item of <k>.
	At string `json:"at,omitempty"`
	PC string `json:"pc,omitempty"`
	// Status is the status code, once the program has set one.
	Status string `json:"status,omitempty"`
	// Output is nil if there is none.
	Output *Output `json:"output,omitempty"`
	// Misses says what the target asks, and the node is not proved to give.
	Misses []string `json:"misses,omitempty"`
	// FitsTarget is set if there is a target, and the node is proved to miss nothing of it.
	FitsTarget bool `json:"fits_target,omitempty"`

	// Model says whether there are values that reach the node, and how far to trust them.
	Model smt.Feasibility `json:"model"`
	// Counterexample is set if evaluation shows that the values also miss the target.
	Counterexample bool `json:"counterexample,omitempty"`
	// Arguments are the test's, in order, and then the other variables that the branches or the output depend on.
	Arguments []Argument `json:"arguments,omitempty"`
	// Values has every variable that is constrained or among the arguments, by its name in K.
	Values map[string]string `json:"values,omitempty"`
	// LeansOn names the functions, and the variables of unknown sorts, that could not be evaluated.
	LeansOn []string `json:"leans_on,omitempty"`
	// Conflict holds constraints that cannot hold together, if the node is infeasible.
	Conflict []string `json:"conflict,omitempty"`
	// Reason says why no values were found.
	Reason string `json:"reason,omitempty"`

	full bool
}

// Merge is a merged edge on the way to a node.
type Merge struct {
	Source kcfg.NodeID `json:"source"`
	Cases  int         `json:"cases"`
	// Taken is the case that the values take, counted from 1, or 0 if there are none.
	Taken     int    `json:"taken,omitempty"`
	Condition string `json:"condition,omitempty"`
}

// Output is the content of <output>.
type Output struct {
	// Term is set if the output is not a literal of sort Bytes.
	Term string `json:"term,omitempty"`
	// Hex is the output for the leaf's values, and Decoded is what that means to Solidity.
	Hex     string `json:"hex,omitempty"`
	Decoded string `json:"decoded,omitempty"`
}

// Argument is the value of one input. Bytes are in hex, and integers in decimal.
type Argument struct {
	// Name is the one in Solidity, or else the variable's.
	Name     string `json:"name"`
	Variable string `json:"variable"`
	Value    string `json:"value"`
}
