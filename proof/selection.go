package proof

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

// Selection is the proofs that one path names. It reads each subproof once and
// shares it, so do not change those. It is safe for concurrent use.
type Selection struct {
	// Path is what was given to Select.
	Path string
	// Paths are the proof directories, ordered by name, or the one file.
	Paths []string
	// Unsaved are the directories of a folder's proofs that were begun and never
	// saved. With a pattern, or if there are no others, they are in Paths instead,
	// and fail to load.
	Unsaved          []string
	IsFile, IsFolder bool
	// Inputs has all of a folder, and each proof that was loaded.
	Inputs *Inputs

	held            *Proof
	whole, outlines *loader
	latest          func() map[string]int
	byID            map[string]string

	mu       sync.Mutex
	statuses map[*Proof]Status
}

// Select takes a proof directory, one JSON file, or a folder of proof directories.
// A pattern (see Pattern) picks from a folder the latest version of each test that
// it matches. With the pattern "", every version of every test is selected.
func Select(path, pattern string) (*Selection, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	s := &Selection{Path: path, Paths: []string{path}, IsFile: !info.IsDir(), Inputs: new(Inputs), statuses: map[*Proof]Status{}}
	folder := filepath.Join(path, "..")
	if IsFolder(path) {
		folder, err = path, s.pick(pattern)
	} else if pattern != "" {
		err = errors.New("a pattern picks from a folder of proofs, but this is one proof")
	}
	if err != nil {
		return nil, inFile(path, err)
	}
	s.whole, s.outlines = newLoader(folder, false), newLoader(folder, true)
	s.latest = sync.OnceValue(func() map[string]int {
		saved, unsaved, _ := listFolder(folder)
		return latestVersions(append(saved, unsaved...))
	})
	return s, nil
}

// SelectLoaded returns a selection of one proof that is in memory. Its id stands for its path.
func SelectLoaded(p *Proof) *Selection {
	s := &Selection{Paths: []string{cmp.Or(p.ID, "graph")}, IsFile: true, Inputs: new(Inputs), held: p, statuses: map[*Proof]Status{}}
	s.Inputs.AddProof(p)
	return s
}

// IsFolder reports whether a path is a directory that is no proof's own.
func IsFolder(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() || IsDir(path) {
		return false
	}
	if !isUnsaved(path) {
		return true
	}
	saved, _ := List(path)
	return len(saved) > 0
}

func (s *Selection) pick(text string) (err error) {
	s.IsFolder = true
	if s.Paths, s.Unsaved, err = listFolder(s.Path); err != nil {
		return err
	}
	all := s.All()
	if len(all) == 0 {
		return errors.New("neither it nor any directory in it has a proof.json")
	}
	s.Inputs.Add(s.Path)
	s.Inputs.Add(all...)
	if text != "" {
		pattern := NewPattern(text)
		s.Paths, s.Unsaved = Latest(slices.DeleteFunc(all, func(dir string) bool { return !pattern.Matches(filepath.Base(dir)) })), nil
		if len(s.Paths) == 0 {
			return fmt.Errorf("%w %q", ErrNoMatch, text)
		}
	}
	if len(s.Paths) == 0 { // so that no run succeeds on nothing
		s.Paths, s.Unsaved = s.Unsaved, nil
	}
	s.byID = map[string]string{}
	for _, dir := range s.Paths {
		s.byID[filepath.Base(dir)] = dir
	}
	return nil
}

// All returns Paths and Unsaved, ordered by name.
func (s *Selection) All() []string {
	return slices.Sorted(slices.Values(slices.Concat(s.Paths, s.Unsaved)))
}

var refutationID = regexp.MustCompile(`(?s)^(.*)\.node-infeasible-\d+$`)

// Current returns the latest version of each selected test, saved or not. In a folder
// it leaves out the refutations that pyk made for the nodes of a proof there: they
// count through that proof, which may be old or have dropped them.
func (s *Selection) Current() []string {
	return slices.DeleteFunc(Latest(s.All()), func(path string) bool {
		parts := refutationID.FindStringSubmatch(path)
		return s.IsFolder && parts != nil && IsDir(parts[1])
	})
}

// IsLatest reports whether no later version of a selected proof lies beside it, saved or not.
func (s *Selection) IsLatest(path string) bool {
	test, version := SplitVersion(NameOf(path))
	return s.IsFile || version >= s.latest()[test]
}

// PathOf returns the path of the selected proof of a folder that has an id, or "".
func (s *Selection) PathOf(id string) string { return s.byID[id] }

// Load is the function Load, for a proof of the selection or one beside it.
func (s *Selection) Load(path string) (*Proof, error) { return s.load(s.whole, path) }

// Open is the function Open, for a proof of the selection or one beside it.
func (s *Selection) Open(path string) (*Outline, error) {
	p, err := s.load(s.outlines, path)
	if err != nil {
		return nil, err
	}
	return p.Outline(), nil
}

func (s *Selection) load(l *loader, path string) (*Proof, error) {
	if s.held != nil {
		return s.held, nil
	}
	p, err := l.top(path)
	if err == nil && !s.IsFolder {
		s.Inputs.AddProof(p)
	}
	return p, err
}

// Status is p.ShownStatus, but looks at each subproof once for the whole selection.
func (s *Selection) Status(p *Proof) Status {
	if p.Graph != nil && p.Target == 0 {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return p.status(s.statuses)
}
