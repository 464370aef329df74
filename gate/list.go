package gate

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kcfgtool/kcfgtool/internal/parallel"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
)

// Row describes one proof.
type Row struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// Latest is false if a later version of the test lies beside this one, saved or not.
	Latest bool `json:"latest"`
	// States are those for which Run would reject the proof.
	States []State `json:"states"`
	// Counts is nil for a proof that was never saved, or cannot be read.
	*Counts
	Error string `json:"error,omitempty"`
}

// Counts is what a proof's files say of it. Pending to Bounded count leaves.
type Counts struct {
	// Status is pyk's, or "" for a graph with no target.
	Status   proof.Status `json:"status"`
	Admitted bool         `json:"admitted"`
	kcfg.Size
	Pending   int `json:"pending"`
	Failing   int `json:"failing"`
	Vacuous   int `json:"vacuous"`
	Refuted   int `json:"refuted"`
	Bounded   int `json:"bounded"`
	Subproofs int `json:"subproofs"`
	// ExecutionTime is the prover's, in seconds.
	ExecutionTime float64 `json:"execution_time"`
}

// List describes each selected proof, and those that were begun and never saved.
func List(ctx context.Context, proofs *proof.Selection) ([]Row, error) {
	j := newJudge(nil)
	return parallel.Map(ctx, proofs.All(), func(path string) Row {
		row := Row{ID: filepath.Base(path), Path: path, Latest: proofs.IsLatest(path), States: []State{}}
		p, err := proofs.Open(path)
		if err != nil {
			if row.States = []State{reasonFor(err).State}; !errors.Is(err, proof.ErrUnsaved) {
				row.Error = err.Error()
			}
			return row
		}
		row.ID, row.Counts = p.ID, count(p.Proof, proofs.Status(p.Proof))
		for _, r := range j.reasons(p) {
			if !slices.Contains(row.States, r.State) {
				row.States = append(row.States, r.State)
			}
		}
		return row
	})
}

func count(p *proof.Proof, status proof.Status) *Counts {
	leaves := map[proof.Standing]int{}
	for _, standing := range p.Standings() {
		leaves[standing]++
	}
	counts := &Counts{
		Status: status, Admitted: p.Admitted, Subproofs: len(p.Subproofs), ExecutionTime: p.ExecutionTime(),
		Pending: leaves[proof.LeafPending], Failing: leaves[proof.LeafFailing], Vacuous: leaves[proof.LeafVacuous],
		Refuted: leaves[proof.LeafRefuted], Bounded: leaves[proof.LeafBounded],
	}
	if p.Graph != nil {
		counts.Size = p.Graph.Size()
	}
	return counts
}

// Summary is pyk's status, and after it what that does not tell: "PASSED (bounded, old)".
func (row Row) Summary() string {
	var status string
	switch {
	case row.Error != "":
		status = "ERROR"
	case row.Counts == nil:
		status = "UNSAVED"
	default:
		status = cmp.Or(string(row.Status), "-")
	}
	var notes []string
	for _, state := range row.States {
		if row.Counts != nil && !slices.Contains([]State{Failed, Pending, Untargeted}, state) {
			notes = append(notes, string(state))
		}
	}
	if !row.Latest {
		notes = append(notes, "old")
	}
	if notes == nil {
		return status
	}
	return status + " (" + strings.Join(notes, ", ") + ")"
}

// Elapsed returns the execution time as "3m48s", or "-" if there is none.
func (c *Counts) Elapsed() string {
	if c.ExecutionTime <= 0 {
		return "-"
	}
	return time.Duration(c.ExecutionTime * float64(time.Second)).Round(time.Second).String()
}
