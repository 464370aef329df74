package diff

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/parallel"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/smt"
)

// Result is what changed between two selections of proofs.
type Result struct {
	// Changed is also set if some pair could not be compared.
	Changed bool     `json:"changed"`
	Proofs  []*Proof `json:"proofs"`
}

// Select is proof.Select for both sides. The pattern picks from those that are
// folders, and need match in only one: a test may have been gained or lost.
func Select(oldPath, newPath, pattern string) (old, renewed *proof.Selection, err error) {
	one := func(path, other string) (*proof.Selection, error) {
		if !proof.IsFolder(path) && proof.IsFolder(other) {
			return proof.Select(path, "")
		}
		return proof.Select(path, pattern)
	}
	old, oldErr := one(oldPath, newPath)
	renewed, newErr := one(newPath, oldPath)
	switch none := (&proof.Selection{IsFolder: true}); {
	case errors.Is(oldErr, proof.ErrNoMatch) && newErr == nil:
		return none, renewed, nil
	case errors.Is(newErr, proof.ErrNoMatch) && oldErr == nil:
		return old, none, nil
	}
	return old, renewed, cmp.Or(oldErr, newErr)
}

// Run compares two proofs, whatever their names, or the latest version of each test
// in two folders. One proof is compared with the latest version of its test in a
// folder. A pair that cannot be read has an Error, and does not stop the others.
func Run(ctx context.Context, old, renewed *proof.Selection, options Options) (*Result, error) {
	if options.Solver == nil {
		options.Solver = smt.NewSolver(smt.Options{})
		defer options.Solver.Close()
	}
	proofs, err := parallel.Map(ctx, pairPaths(old, renewed), func(paths [2]string) *Proof {
		d := new(Proof)
		before, oldErr := open(old, paths[0], &d.Old)
		after, newErr := open(renewed, paths[1], &d.New)
		err := cmp.Or(oldErr, newErr)
		if err == nil && before != nil && after != nil {
			err = d.compare(ctx, before, after, options)
		} else {
			d.Changed = d.Old == nil || d.New == nil || d.Old.Status != d.New.Status
		}
		if err != nil {
			d.Changed, d.Error = true, err.Error()
		}
		return d
	})
	if err != nil {
		return nil, err
	}
	return &Result{slices.ContainsFunc(proofs, func(d *Proof) bool { return d.Changed }), proofs}, nil
}

// pairPaths leaves "" in the place of a missing partner.
func pairPaths(old, renewed *proof.Selection) [][2]string {
	if !old.IsFolder && !renewed.IsFolder {
		return [][2]string{{old.Paths[0], renewed.Paths[0]}}
	}
	byTest := map[string][2]string{}
	for i, side := range []*proof.Selection{old, renewed} {
		for _, path := range side.Current() {
			test, _ := proof.SplitVersion(proof.NameOf(path))
			pair := byTest[test]
			pair[i] = path
			byTest[test] = pair
		}
	}
	var pairs [][2]string
	for _, test := range slices.Sorted(maps.Keys(byTest)) {
		pair := byTest[test]
		if (old.IsFolder || pair[0] != "") && (renewed.IsFolder || pair[1] != "") {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// open returns nil for a proof that is not there, or was never saved.
func open(from *proof.Selection, path string, version **Version) (*proof.Proof, error) {
	if path == "" {
		return nil, nil
	}
	p, err := from.Open(path)
	if err == nil {
		*version = versionOf(p.Proof, from.Status(p.Proof))
		return p.Proof, nil
	}
	if *version = (&Version{ID: filepath.Base(path)}); errors.Is(err, proof.ErrUnsaved) {
		(*version).Status, err = "UNSAVED", nil
	}
	return nil, err
}
