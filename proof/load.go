package proof

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/term"
)

// Load reads a proof directory, or one JSON file as Decode does, with its
// subproofs. Its errors hold a *FileError.
func Load(path string) (*Proof, error) { return newLoader(filepath.Join(path, ".."), false).top(path) }

// loader reads the proofs of one folder, and each subproof among them once.
type loader struct {
	folder  string
	outline bool // leave node files unread

	mu        sync.Mutex
	subproofs map[string]loaded
}

type loaded struct {
	proof *Proof
	err   error
}

func newLoader(folder string, outline bool) *loader {
	return &loader{folder: folder, outline: outline, subproofs: map[string]loaded{}}
}

// top reads a proof that is asked for itself. Several may be read at once.
func (l *loader) top(path string) (*Proof, error) {
	return l.load(path, func(id string) (*Proof, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.subproof(id)
	})
}

// load reads again if the files changed meanwhile: they may have been a mix of two proofs.
func (l *loader) load(path string, find subproofFinder) (p *Proof, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	if info.IsDir() && !IsDir(path) {
		if !IsFolder(path) {
			return nil, inFile(path, ErrUnsaved)
		}
		return nil, inFile(filepath.Join(path, recordFile), fmt.Errorf("%w, so this is not a proof directory", fs.ErrNotExist))
	}
	const attempts = 3
	for range attempts {
		var from *origin
		if from, err = newOrigin(path); err != nil {
			continue
		}
		if from.isDir() {
			p, err = l.directory(path, from, find)
		} else {
			p, err = loadFile(path, from, find)
		}
		if from.unchangedAt(path) == nil {
			return p, inFile(path, err)
		}
		err = ErrChanged
	}
	return nil, inFile(path, err)
}

func (l *loader) subproof(id string) (*Proof, error) {
	if known, ok := l.subproofs[id]; ok {
		return known.proof, known.err
	}
	if err := checkID(id); err != nil {
		return nil, err
	}
	dir := filepath.Join(l.folder, id)
	if !IsDir(dir) {
		return nil, fmt.Errorf("subproof %q must lie beside this proof, but %s: %w", id, filepath.Join(dir, recordFile), fs.ErrNotExist)
	}
	l.subproofs[id] = loaded{err: fmt.Errorf("subproof %q depends on itself", id)}
	p, err := l.load(dir, l.subproof)
	l.subproofs[id] = loaded{p, err}
	return p, err
}

// checkID keeps an id from leading out of its folder.
func checkID(id string) error {
	if id == "" || id == "." || id == ".." || strings.ContainsAny(id, "/\x00") {
		return fmt.Errorf("the id %.80q cannot be the name of a proof's directory", id)
	}
	return nil
}

func loadFile(path string, from *origin, find subproofFinder) (*Proof, error) {
	var r *record
	if err := new(fileReader).read(path, func(d *term.Decoder, c *jsoncursor.Cursor) { r = decodeValue(d, c) }); err != nil {
		return nil, err
	}
	if r.index == nil && from.id == recordFile {
		return nil, errors.New("this is only a part of a proof: name its directory instead")
	}
	p, err := r.assemble(find)
	if err != nil {
		return nil, err
	}
	if p.bare {
		p.ID = strings.TrimSuffix(from.id, ".json")
	}
	p.origin = from
	return p, nil
}

func (l *loader) directory(dir string, from *origin, find subproofFinder) (*Proof, error) {
	files := &directoryFiles{dir: dir}
	if err := files.read(from.files, l.outline); err != nil {
		return nil, err
	}
	var g *kcfg.Graph
	if files.record.kind == reachabilityKind {
		var err error
		if g, err = files.graph(l.outline); err != nil {
			return nil, err
		}
		from.stored = files.index.Stored
	}
	p, err := files.record.join(g, find)
	if err == nil && g != nil && p.Target == 0 {
		err = errNoTarget
	}
	if err != nil {
		return nil, inFile(filepath.Join(dir, recordFile), err)
	}
	from.recorded, p.ID, p.origin = p.ID, from.id, from
	return p, nil
}

// directoryFiles is what the files of a proof directory hold.
type directoryFiles struct {
	dir    string
	record *record
	index  *kcfg.Index
	nodes  map[kcfg.NodeID]*storedNode
}

// storedNode is a node file, whose error counts only if the index lists it.
type storedNode struct {
	kcfg.Node
	err error
}

// read reads all files at once, without waiting for the index to name the nodes.
func (f *directoryFiles) read(files listing, outline bool) error {
	var ids []kcfg.NodeID
	f.nodes = map[kcfg.NodeID]*storedNode{}
	for name := range files {
		if id := nodeIn(name); id != 0 && !outline {
			ids, f.nodes[id] = append(ids, id), new(storedNode)
		}
	}
	slices.Sort(ids) // neighbours share the most
	return inParallel(&readers, 2+len(ids), func(r *fileReader, task int) error {
		switch {
		case task == 0:
			return f.readRecord()
		case task == 1 && files[indexFile] != nil:
			return r.read(filepath.Join(f.dir, indexFile), func(d *term.Decoder, c *jsoncursor.Cursor) { f.index = kcfg.DecodeIndex(d, c) })
		case task > 1:
			node := f.nodes[ids[task-2]]
			node.Node, node.err = r.node(f.dir, ids[task-2])
		}
		return nil
	})
}

// readRecord uses a buffer of its own, in which the logs stay.
func (f *directoryFiles) readRecord() error {
	path := filepath.Join(f.dir, recordFile)
	if err := new(fileReader).read(path, func(d *term.Decoder, c *jsoncursor.Cursor) { f.record = decodeRecord(d, c, false) }); err != nil {
		return err
	}
	return inFile(path, f.record.require(directoryKeys))
}

func (r *fileReader) node(dir string, id kcfg.NodeID) (node kcfg.Node, err error) {
	path := filepath.Join(dir, nodeFile(id))
	err = r.read(path, func(d *term.Decoder, c *jsoncursor.Cursor) { node = kcfg.DecodeNode(d, c) })
	if err == nil && node.ID != id {
		err = inFile(path, fmt.Errorf("the file holds node %d", node.ID))
	}
	return node, err
}

func (f *directoryFiles) graph(outline bool) (*kcfg.Graph, error) {
	path := filepath.Join(f.dir, indexFile)
	if f.index == nil {
		return nil, inFile(path, fs.ErrNotExist)
	}
	needed := map[kcfg.NodeID]bool{}
	for _, id := range f.index.Needed() {
		needed[id] = true
	}
	var late fileReader
	nodes := make([]kcfg.Node, len(f.index.Stored))
	for i, id := range f.index.Stored {
		node := f.nodes[id]
		if node == nil {
			node = &storedNode{Node: kcfg.Node{ID: id}}
			if !outline || needed[id] {
				node.Node, node.err = late.node(f.dir, id)
			}
			f.nodes[id] = node
		}
		if node.err != nil {
			return nil, node.err
		}
		nodes[i] = node.Node
	}
	g, err := f.index.Graph(nodes)
	return g, inFile(path, err)
}
