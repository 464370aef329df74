package verify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

var emittedName = regexp.MustCompile(`^\d{5,}-node-\d+-(proved|refuted|undecided)\.smt2$`)

// prepareEmitDir removes the files of an earlier run, which would pass for this one's.
func prepareEmitDir(dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if emittedName.MatchString(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func (l *ledger) emit(o obligation) {
	if l.emitDir == "" || l.err != nil {
		return
	}
	l.emitted++
	script := l.Script(o.Result, fmt.Sprintf("node %d: sat would mean that %s", o.node, o.fault))
	name := fmt.Sprintf("%05d-node-%d-%s.smt2", l.emitted, o.node, o.Verdict)
	l.err = os.WriteFile(filepath.Join(l.emitDir, name), []byte(script), 0o666)
}
