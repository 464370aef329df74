package proof

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-faster/jx"

	"github.com/kcfgtool/kcfgtool/internal/staging"
	"github.com/kcfgtool/kcfgtool/term"
)

// writers keeps what encoders have written for the next proof, which is much alike.
var writers sync.Pool

// fileWriter streams JSON files through one buffer and one encoder.
type fileWriter struct {
	terms  term.Encoder
	buffer [256 << 10]byte
}

func (w *fileWriter) write(draft *staging.Draft, name string, perm fs.FileMode, encode func(*term.Encoder, *jx.Writer)) error {
	return draft.Create(name, perm, func(file io.Writer) error {
		out := jx.Writer{Buf: w.buffer[:]}
		out.ResetWriter(&limitedFile{Writer: file, name: name})
		encode(&w.terms, &out)
		defer w.terms.Restart()
		if err := w.terms.Err(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return out.Close()
	})
}

// limitedFile refuses to become a file that could not be read again.
type limitedFile struct {
	io.Writer
	name string
	size int
}

func (f *limitedFile) Write(data []byte) (int, error) {
	if f.size += len(data); f.size > MaxFileSize {
		return 0, fmt.Errorf("%s: %w", f.name, ErrTooLarge)
	}
	return f.Writer.Write(data)
}

func (p *Proof) writeFile(draft *staging.Draft) error {
	encode, like := p.Encode, "."
	if p.bare && len(p.Bounded)+len(p.Subproofs) == 0 && !p.Admitted && !p.Circularity && p.BMCDepth == nil {
		encode = p.Graph.Encode
	}
	if p.origin != nil && p.origin.isDir() {
		like = recordFile
	}
	return new(fileWriter).write(draft, ".", p.origin.perm(like, 0o666), encode)
}

func (p *Proof) ownJSON() []byte {
	var w jx.Writer
	p.openWithGraph(new(term.Encoder), &w)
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
	err := inParallel(&writers, len(files), func(w *fileWriter, i int) error {
		return w.write(draft, files[i], from.perm(recordFile, 0o666), func(terms *term.Encoder, out *jx.Writer) {
			switch files[i] {
			case recordFile:
				p.openRecord(out, id)
				out.ObjEnd()
			case indexFile:
				p.Graph.EncodeIndex(terms, out)
			default:
				p.Graph.Node(nodeIn(files[i])).Encode(terms, out)
			}
		})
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
