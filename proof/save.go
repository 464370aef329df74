package proof

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/staging"
)

// SaveOptions adjusts a save. The zero value never replaces anything.
type SaveOptions struct {
	// Force replaces an earlier result, though never the proof's own input.
	Force bool
	// DryRun only checks that the save is allowed.
	DryRun bool
	// Saved, if set, tells which subproofs the caller has saved in the folder itself,
	// each with all of its own.
	Saved func(id string) bool
	// Inputs, if set, is all that must not be written. The default is what the proof
	// and its subproofs were loaded from.
	Inputs *Inputs
}

func (options SaveOptions) inputs(p *Proof) *Inputs {
	if options.Inputs == nil {
		options.Inputs = new(Inputs)
		options.Inputs.AddProof(p)
	}
	return options.Inputs
}

// Save writes the proof as the directory folder/ID, with its subproofs beside it.
// The other files of the directory that it was loaded from are copied too. A
// subproof that is there already, unchanged, is left alone.
func (p *Proof) Save(folder string, options SaveOptions) error {
	if err := p.validateExcept(options.Saved); err != nil {
		return inFile(filepath.Join(folder, p.ID), err)
	}
	if IsDir(folder) {
		return inFile(folder, errors.New("this is a proof directory, not a folder of proofs"))
	}
	var proofs []*Proof
	inputs := options.inputs(p)
	for _, q := range append(p.DependenciesExcept(options.Saved), p) {
		dir := filepath.Join(folder, q.ID)
		taken := checkFree(dir)
		if q != p && errors.Is(taken, ErrExists) && q.isSavedIn(folder) {
			continue
		}
		if options.Force && errors.Is(taken, ErrExists) {
			taken = nil
		}
		if err := cmp.Or(q.checkStorable(), inputs.CheckReplace(dir), taken); err != nil {
			return inFile(dir, err)
		}
		proofs = append(proofs, q)
	}
	for i := 0; i < len(proofs) && !options.DryRun; i++ {
		q, dir := proofs[i], filepath.Join(folder, proofs[i].ID)
		err := staging.Put(dir, options.Force, q.writeDirectory)
		// Another save may have brought the same subproof meanwhile.
		if err != nil && (q == p || !errors.Is(err, ErrExists) || !q.isSavedIn(folder)) {
			return inFile(dir, err)
		}
	}
	return nil
}

// isSavedIn reports whether the folder holds this very proof under its id. Its
// subproofs are compared in their own turn.
func (p *Proof) isSavedIn(folder string) bool {
	saved, err := newLoader(folder, false).load(filepath.Join(folder, p.ID), func(id string) (*Proof, error) {
		if i := slices.IndexFunc(p.Subproofs, func(sub *Proof) bool { return sub.ID == id }); i >= 0 {
			return p.Subproofs[i], nil
		}
		return nil, fs.ErrNotExist
	})
	if err != nil {
		return false
	}
	return bytes.Equal(saved.ownJSON(), p.ownJSON())
}

// SaveFile writes the proof as one JSON file: a bare KCFG if it was made from
// one and records no more, and otherwise as Encode does.
func (p *Proof) SaveFile(path string, options SaveOptions) error {
	err := p.Validate()
	if err == nil {
		err = options.inputs(p).CheckReplace(path)
	}
	if err == nil {
		err = staging.CheckFile(path, options.Force)
	}
	if err == nil && !options.DryRun {
		err = staging.Put(path, options.Force, p.writeFile)
	}
	return inFile(path, err)
}

// SaveInPlace replaces the directory or file that the proof was loaded from, and
// leaves subproofs alone. Its files keep their owners and modes. If it has changed
// since, SaveInPlace fails with ErrChanged.
func (p *Proof) SaveInPlace() error {
	if p.origin == nil {
		return errors.New("the proof was not loaded from a file or directory")
	}
	write := p.writeFile
	if p.origin.isDir() {
		write = p.writeDirectory
	}
	err := p.validateExcept(func(string) bool { return p.origin.isDir() })
	if err == nil && p.origin.isDir() {
		err = p.checkStorable()
	}
	if err == nil {
		err = staging.Replace(p.origin.path, func(draft *staging.Draft) error {
			if err := write(draft); err != nil {
				return err
			}
			return draft.KeepOwners(p.origin.like)
		}, p.origin.unchangedAt)
	}
	return inFile(p.origin.path, err)
}

// checkStorable checks that pyk would load the proof as a directory.
func (p *Proof) checkStorable() error {
	switch {
	case p.Graph != nil && p.Target == 0:
		return errNoTarget
	case p.Graph == nil && p.carried["antecedent"] == nil:
		return errors.New("the proof has neither a graph nor an implication")
	}
	return checkID(p.ID)
}

// checkFree returns ErrExists if a proof is at dir, and another error for anything else.
func checkFree(dir string) error {
	_, err := os.Lstat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !IsDir(dir):
		return errors.New("something that is not a proof is in the way")
	}
	return ErrExists
}
