package proof

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/staging"
	"github.com/kcfgtool/kcfgtool/kcfg"
)

// The files of a proof directory.
const (
	recordFile = "proof.json"
	graphDir   = "kcfg"
	indexFile  = "kcfg/kcfg.json"
	nodesDir   = "kcfg/nodes"
)

func nodeFile(id kcfg.NodeID) string { return nodesDir + "/" + strconv.Itoa(int(id)) + ".json" }

// nodeIn returns the node whose file has a name, or 0.
func nodeIn(name string) kcfg.NodeID {
	id, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, nodesDir+"/"), ".json"))
	if id < 1 || nodeFile(kcfg.NodeID(id)) != name {
		return 0
	}
	return kcfg.NodeID(id)
}

func isReadByPyk(name string) bool {
	return name == "." || name == recordFile || name == graphDir || name == indexFile || name == nodesDir || nodeIn(name) != 0
}

// origin is the file or directory that a proof was loaded from, as it was then.
type origin struct {
	path     string // absolute, and free of links
	named    string // absolute, with the links that it was reached by
	files    listing
	stored   []kcfg.NodeID
	id       string // the name that the proof was loaded under
	recorded string // the "id" in proof.json, which pyk ignores
}

func newOrigin(path string) (*origin, error) {
	absolute, err := staging.Absolute(path)
	if err != nil {
		return nil, err
	}
	files, err := list(path)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	return &origin{path: resolved, named: absolute, files: files, id: filepath.Base(absolute)}, err
}

func (o *origin) isDir() bool { return o.files["."].IsDir() }

// like returns the file whose owner and mode a file of the new version takes.
func (o *origin) like(name string, isDir bool) fs.FileInfo {
	switch {
	case o.files[name] != nil:
		return o.files[name]
	case isDir:
		return o.files["."]
	case len(o.stored) > 0 && o.files[nodeFile(o.stored[0])] != nil:
		return o.files[nodeFile(o.stored[0])]
	}
	return o.files[recordFile]
}

// unchangedAt checks that path holds the very files that were loaded.
func (o *origin) unchangedAt(path string) error {
	now, err := list(path)
	if err != nil || !maps.EqualFunc(o.files, now, sameVersion) {
		return ErrChanged
	}
	return nil
}

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && (a.IsDir() || a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()))
}

// listing describes a file, as ".", and everything below it, by relative name.
type listing map[string]fs.FileInfo

func list(root string) (listing, error) {
	files := listing{}
	return files, files.add(root, ".")
}

func (l listing) add(root, name string) error {
	stat, path := os.Lstat, filepath.Join(root, name)
	if isReadByPyk(name) {
		stat = os.Stat // through links
	}
	info, err := stat(path)
	if err != nil {
		return inFile(path, err)
	}
	l[name] = info
	if !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(path)
	for i := 0; err == nil && i < len(entries); i++ {
		err = l.add(root, filepath.Join(name, entries[i].Name()))
	}
	return inFile(path, err)
}
