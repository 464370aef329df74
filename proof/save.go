package proof

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/kcfgtool/kcfgtool/internal/staging"
)

// SaveOptions adjusts a save. The zero value never replaces anything.
type SaveOptions struct {
	// Force replaces an earlier result, though never the proof's own input.
	Force bool
	// DryRun only checks that the save is allowed.
	DryRun bool
	// Saved, if set, tells which subproofs the caller has saved in the folder itself.
	Saved func(id string) bool
}

// Save writes the proof as the directory folder/ID, with its subproofs beside it.
// The other files of the directory that it was loaded from are copied too. A
// subproof that is there already, unchanged, is left alone.
func (p *Proof) Save(folder string, options SaveOptions) error {
	if err := p.Validate(); err != nil {
		return inFile(filepath.Join(folder, p.ID), err)
	}
	if IsDir(folder) {
		return inFile(folder, errors.New("this is a proof directory, not a folder of proofs"))
	}
	var proofs []*Proof
	for _, sub := range p.Dependencies() {
		if (options.Saved == nil || !options.Saved(sub.ID)) && !sub.isSavedIn(folder) {
			proofs = append(proofs, sub)
		}
	}
	proofs = append(proofs, p)
	for _, q := range proofs {
		if err := cmp.Or(p.checkNotInput(filepath.Join(folder, q.ID)), q.checkDirectory(folder, options.Force)); err != nil {
			return inFile(filepath.Join(folder, q.ID), err)
		}
	}
	for i := 0; i < len(proofs) && !options.DryRun; i++ {
		dir := filepath.Join(folder, proofs[i].ID)
		if err := staging.Put(dir, options.Force, proofs[i].writeDirectory); err != nil {
			return inFile(dir, err)
		}
	}
	return nil
}

// isSavedIn reports whether the folder holds this very proof under its id.
func (p *Proof) isSavedIn(folder string) bool {
	saved, err := Load(filepath.Join(folder, p.ID))
	if err != nil {
		return false
	}
	saved.Subproofs = p.Subproofs // these are compared in their own turn
	return bytes.Equal(saved.ownJSON(), p.ownJSON())
}

// SaveFile writes the proof as one JSON file: a bare KCFG if it was made from
// one and records no more, and otherwise as Encode does.
func (p *Proof) SaveFile(path string, options SaveOptions) error {
	err := p.Validate()
	if err == nil {
		err = p.checkNotInput(path)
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
// leaves subproofs alone. If that has changed since, it fails with ErrChanged.
func (p *Proof) SaveInPlace() error {
	if p.origin == nil {
		return errors.New("the proof was not loaded from a file or directory")
	}
	write := p.writeFile
	if p.origin.isDir() {
		write = p.writeDirectory
	}
	err := p.Validate()
	if err == nil && p.origin.isDir() {
		err = p.checkStorable()
	}
	if err == nil {
		err = staging.Replace(p.origin.path, write, p.origin.unchangedAt)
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

func (p *Proof) checkDirectory(folder string, force bool) error {
	if err := p.checkStorable(); err != nil {
		return err
	}
	dir := filepath.Join(folder, p.ID)
	if err := p.checkNotInput(dir); err != nil {
		return err
	}
	_, err := os.Lstat(dir)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !IsDir(dir):
		return errors.New("something that is not a proof is in the way")
	case !force:
		return ErrExists
	}
	return nil
}

// checkNotInput refuses a path that is the proof's origin, lies in it or holds it.
func (p *Proof) checkNotInput(path string) error {
	if p.origin != nil && staging.Overlap(path, p.origin.path) {
		return ErrIsInput
	}
	return nil
}
