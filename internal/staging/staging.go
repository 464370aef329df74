// Package staging puts a file or a directory in place atomically.
//
// The new version is drafted beside its destination, one level down in a hidden
// directory, where nothing takes it for the real thing, and then renamed. What a
// killed run leaves there is removed by the next one.
package staging

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrExists says that a destination is taken.
var ErrExists = errors.New("it exists already")

// WriteFile puts a file at path, which may exist only if replace is set.
func WriteFile(path string, data []byte, replace bool) error {
	if err := CheckFile(path, replace); err != nil {
		return err
	}
	return Put(path, replace, func(draft *Draft) error { return draft.WriteFile(".", data, 0o666) })
}

// CheckFile reports why a file may not be put at path.
func CheckFile(path string, replace bool) error {
	info, err := os.Lstat(entry(path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("something that is not a regular file is in the way")
	case !replace:
		return ErrExists
	}
	return nil
}

// Put puts what write drafts at path, which may exist only if replace is set.
func Put(path string, replace bool, write func(*Draft) error) error {
	path = entry(path)
	if _, err := os.Lstat(path); err == nil && replace {
		return Replace(path, write, nil)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return withDraft(path, false, write, func(draft string) error { return renameToFree(draft, path) })
}

// Replace puts what write drafts in the place of what is at path, and makes sure
// that it is on the disk first. If check, which may be nil, objects to the old
// version, that one stays.
func Replace(path string, write func(*Draft) error, check func(old string) error) error {
	if check == nil {
		check = func(string) error { return nil }
	}
	return withDraft(path, true, write, func(draft string) error {
		folder, err := lock(filepath.Dir(path), true)
		if err != nil {
			return err
		}
		defer folder.Close()
		if err := check(path); err != nil {
			return err
		}
		if err := swap(draft, path, check); err != nil {
			return err
		}
		return folder.Sync()
	})
}

func swap(draft, path string, check func(old string) error) error {
	err := exchange(draft, path)
	if isUnsupported(err) {
		if info, statErr := os.Lstat(draft); statErr == nil && !info.IsDir() {
			return os.Rename(draft, path)
		}
		return fmt.Errorf("this file system cannot replace a directory atomically, so write to a new folder: %w", err)
	}
	if err != nil {
		return err
	}
	// A prover takes no lock, and may have written since the last look.
	if err := check(draft); err != nil {
		return errors.Join(err, exchange(draft, path))
	}
	return nil
}

func renameToFree(draft, path string) error {
	err := renameNoReplace(draft, path)
	if isUnsupported(err) {
		if _, err = os.Lstat(path); err == nil {
			return ErrExists
		}
		err = os.Rename(draft, path)
	}
	if errors.Is(err, fs.ErrExist) {
		return ErrExists
	}
	return err
}
