package staging

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Prefix starts the names of the hidden directories that hold drafts.
const Prefix = ".kcfgtool-draft-"

// Draft is a file or directory that is not yet in place. Its methods take names
// relative to it, "." for itself. Files may be written concurrently.
type Draft struct {
	path string
	// durable is set if the draft replaces data, which a power cut must not lose.
	durable bool
	dirs    []string
}

func withDraft(path string, durable bool, write func(*Draft) error, commit func(draft string) error) error {
	hidden, err := claimHidden(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer hidden.Close()
	defer removeAll(hidden.Name())
	draft := &Draft{path: filepath.Join(hidden.Name(), "draft"), durable: durable}
	err = write(draft)
	for i := 0; err == nil && durable && i < len(draft.dirs); i++ {
		err = syncDir(draft.dirs[i])
	}
	var failed *fs.PathError
	if errors.As(err, &failed) && strings.HasPrefix(failed.Path, draft.path) {
		failed.Path = path + strings.TrimPrefix(failed.Path, draft.path)
	}
	if err != nil {
		return err
	}
	return commit(draft.path)
}

// claimHidden makes a hidden directory, locked for as long as this process uses
// it, and removes those that no process holds.
func claimHidden(dir string) (*os.File, error) {
	folder, err := lock(dir, true) // no sweep may come between making and locking
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	sweep(folder)
	hidden, err := os.MkdirTemp(dir, Prefix)
	if err != nil {
		return nil, err
	}
	return lock(hidden, true)
}

// sweepDebts has, for each large folder, how many more saves go there without a sweep.
// Reading all its names for each save would take quadratic time.
var sweepDebts sync.Map

func sweep(folder *os.File) {
	const namesPerSave = 64
	if debt, ok := sweepDebts.LoadAndDelete(folder.Name()); ok && debt.(int) > 0 {
		sweepDebts.Store(folder.Name(), debt.(int)-1)
		return
	}
	names, _ := folder.Readdirnames(0)
	if len(names) >= namesPerSave {
		sweepDebts.Store(folder.Name(), len(names)/namesPerSave)
	}
	for _, name := range names {
		if !strings.HasPrefix(name, Prefix) {
			continue
		}
		if abandoned, err := lock(filepath.Join(folder.Name(), name), false); err == nil {
			removeAll(abandoned.Name())
			abandoned.Close()
		}
	}
}

// removeAll removes a tree, even if some of its directories are read-only.
func removeAll(root string) {
	if os.RemoveAll(root) == nil {
		return
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	os.RemoveAll(root)
}

// lock opens and locks a directory. Where there are no locks, one that waits goes
// on without, and one that does not wait fails, so nothing is ever swept.
func lock(dir string, wait bool) (*os.File, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	if wait {
		for errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX), unix.EINTR) {
		}
	} else if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Mkdir makes a directory, which its owner can always write.
func (d *Draft) Mkdir(name string, perm fs.FileMode) error {
	path := filepath.Join(d.path, name)
	d.dirs = append(d.dirs, path)
	return os.Mkdir(path, perm|0o700)
}

// WriteFile is Create for contents that are at hand.
func (d *Draft) WriteFile(name string, data []byte, perm fs.FileMode) error {
	return d.Create(name, perm, from(bytes.NewReader(data)))
}

// Create makes a file, which its owner can always write.
func (d *Draft) Create(name string, perm fs.FileMode, write func(io.Writer) error) error {
	return d.create(name, perm|0o600, write)
}

func from(contents io.Reader) func(io.Writer) error {
	return func(file io.Writer) error {
		_, err := io.Copy(file, contents)
		return err
	}
}

func (d *Draft) create(name string, perm fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(d.path, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err = write(file); err == nil && d.durable {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Copy copies a file, a symbolic link, or a directory without its contents.
func (d *Draft) Copy(name, source string, info fs.FileInfo) error {
	switch info.Mode().Type() {
	case fs.ModeDir:
		return d.Mkdir(name, info.Mode().Perm())
	case fs.ModeSymlink:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return os.Symlink(target, filepath.Join(d.path, name))
	case 0:
		file, err := os.Open(source)
		if err != nil {
			return err
		}
		defer file.Close()
		return d.create(name, info.Mode().Perm(), from(file))
	}
	return fmt.Errorf("%s is not a regular file, and cannot be copied", source)
}

// KeepOwners gives each file of the draft the owner, group and mode of the one
// that like returns for its name. If that is nil the file stays as it is.
func (d *Draft) KeepOwners(like func(name string, isDir bool) fs.FileInfo) error {
	return filepath.Walk(d.path, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(d.path, path)
		old := like(name, info.IsDir())
		if old == nil {
			return nil
		}
		has, had := info.Sys().(*syscall.Stat_t), old.Sys().(*syscall.Stat_t)
		if has.Uid != had.Uid || has.Gid != had.Gid {
			if err := syscall.Lchown(path, int(had.Uid), int(had.Gid)); err != nil {
				return fmt.Errorf("its owner and group (%d:%d) cannot be kept, so write to a new place: %w", had.Uid, had.Gid, err)
			}
		}
		if info.Mode().Type() == fs.ModeSymlink || info.Mode() == old.Mode() {
			return nil
		}
		return os.Chmod(path, old.Mode())
	})
}

func isUnsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL)
}
