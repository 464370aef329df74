package proof

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-faster/jx"

	"github.com/kcfgtool/kcfgtool/internal/staging"
	"github.com/kcfgtool/kcfgtool/term"
)

// fileWriter writes JSON files through one buffer and one encoder.
type fileWriter struct {
	terms term.Encoder
	jx.Writer
}

// flush writes the buffer as a file, and empties it.
func (w *fileWriter) flush(draft *staging.Draft, name string, perm fs.FileMode) error {
	defer w.Reset()
	if len(w.Buf) > MaxFileSize {
		return fmt.Errorf("%s: %w", name, ErrTooLarge)
	}
	if err := w.terms.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return draft.WriteFile(name, w.Buf, perm)
}

func (p *Proof) writeFile(draft *staging.Draft) error {
	var w fileWriter
	if p.bare && len(p.Bounded)+len(p.Subproofs) == 0 && !p.Admitted && !p.Circularity && p.BMCDepth == nil {
		p.Graph.Encode(&w.terms, &w.Writer)
	} else {
		p.Encode(&w.terms, &w.Writer)
	}
	if p.origin != nil && p.origin.isDir() {
		return w.flush(draft, ".", p.origin.perm(recordFile, 0o666))
	}
	return w.flush(draft, ".", p.origin.perm(".", 0o666))
}

func (p *Proof) ownJSON() []byte {
	var w fileWriter
	p.openWithGraph(&w.terms, &w.Writer)
	return w.Buf
}

func (p *Proof) writeDirectory(draft *staging.Draft) error {
	from, id := p.origin, p.ID
	if from != nil && !from.isDir() {
		from = nil
	}
	if from != nil && from.id == id && from.recorded != "" {
		id = from.recorded
	}
	dirs, files := []string{"."}, []string{recordFile}
	if p.Graph != nil {
		dirs, files = append(dirs, graphDir, nodesDir), append(files, indexFile)
		for _, node := range p.Graph.IDs() {
			files = append(files, nodeFile(node))
		}
	}
	for _, dir := range dirs {
		if err := draft.Mkdir(dir, from.perm(dir, 0o777)); err != nil {
			return err
		}
	}
	err := inParallel(new(sync.Pool), len(files), func(w *fileWriter, i int) error {
		switch files[i] {
		case recordFile:
			p.openRecord(&w.Writer, id)
			w.ObjEnd()
		case indexFile:
			p.Graph.EncodeIndex(&w.terms, &w.Writer)
		default:
			p.Graph.Node(nodeIn(files[i])).Encode(&w.terms, &w.Writer)
		}
		return w.flush(draft, files[i], from.perm(recordFile, 0o666))
	})
	if err != nil || from == nil {
		return err
	}
	return from.copyOthers(draft, slices.Concat(dirs, files))
}

// perm returns the permissions that a file had, so that a private proof stays private.
func (o *origin) perm(name string, otherwise fs.FileMode) fs.FileMode {
	if o == nil || o.files[name] == nil {
		return otherwise
	}
	return o.files[name].Mode().Perm()
}

// copyOthers copies the files that are neither written anew nor those of removed nodes.
func (o *origin) copyOthers(draft *staging.Draft, written []string) error {
	others := maps.Clone(o.files)
	for _, name := range written {
		delete(others, name)
	}
	for _, id := range o.stored {
		delete(others, nodeFile(id))
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if err := draft.Copy(name, filepath.Join(o.path, name), others[name]); err != nil {
			return err
		}
	}
	return nil
}
