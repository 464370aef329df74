package staging

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "result")
	fmt.Println(WriteFile(path, []byte("first"), false))
	fmt.Println(WriteFile(path, []byte("second"), false))
	// Output:
	// <nil>
	// it exists already
}

func TestAChangeInTheLastInstantIsPutBack(t *testing.T) {
	dir, objection := t.TempDir(), errors.New("changed")
	path := filepath.Join(dir, "file")
	testenv.Write(t, path, "old")
	err := Replace(path, func(d *Draft) error { return d.WriteFile(".", []byte("ours"), 0o666) }, func(old string) error {
		if testenv.Read(t, old) != "old" {
			return objection
		}
		testenv.Write(t, path, "theirs")
		return nil
	})
	assert.ErrorIs(t, err, objection)
	assert.Equal(t, map[string]string{"file": "theirs"}, testenv.Files(t, dir))
}

func TestOnlyAbandonedDraftsAreSwept(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, filepath.Join(dir, Prefix+"123", "draft"), "of a killed run")
	require.NoError(t, Put(filepath.Join(dir, "slow"), false, func(d *Draft) error {
		return errors.Join(d.WriteFile(".", []byte("a"), 0o666), WriteFile(filepath.Join(dir, "quick"), []byte("b"), false))
	}))
	assert.Equal(t, map[string]string{"slow": "a", "quick": "b"}, testenv.Files(t, dir))
}
