package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/examples/internal/manual"
	"github.com/kcfgtool/kcfgtool/kcfg"
)

type counts struct {
	States, Reconciles, Outcomes int
	Complete                     bool
}

func measure(t *testing.T, args string) (got counts) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields(args+" -json"), &out, io.Discard))
	require.NoError(t, json.Unmarshal([]byte(out.String()), &got))
	return got
}

func TestCounts(t *testing.T) {
	for _, c := range []struct {
		name             string
		n                int
		prune            string
		states, outcomes int
	}{
		{"indep", 5, "none", 243, 1}, // 3^N
		{"indep", 50, "exact", 2*50 + 1, 1},
		{"race", 8, "none", 1 + 2*8*2187, 8}, // 1 + 2N·3^(N-1)
		{"race", 10, "exact", 10<<10 + 1, 10},
		{"racewatch", 5, "none", 811, 5},
		{"racewatch", 5, "exact", 811, 5},
		{"chain", 3, "none", 23 * 23 * 23, 1},
		{"chain", 20, "exact", 22*20 + 1, 1},
	} {
		args := fmt.Sprintf("-w %s -n %d -prune %s", c.name, c.n, c.prune)
		t.Run(args, func(t *testing.T) {
			got := measure(t, args)
			assert.Equal(t, counts{c.states, got.Reconciles, c.outcomes, true}, got)
			if c.name == "race" {
				assert.Less(t, got.Reconciles, 300)
			}
		})
	}
}

func TestSavesAGraphButOverwritesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "race.json")
	measure(t, "-w race -n 2 -o "+path)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	graph, err := kcfg.Parse(data)
	require.NoError(t, err)
	assert.Contains(t, graph.Aliases, "outcome-2")

	assert.ErrorIs(t, run(t.Context(), []string{"-o", path}, io.Discard, io.Discard), os.ErrExist)
}

func TestBadFlags(t *testing.T) {
	for args, message := range map[string]string{"-w ring": `not "ring"`, "-prune some": `not "some"`, "-n 0": "at least 1", "race": "unexpected"} {
		assert.ErrorContains(t, run(t.Context(), strings.Fields(args), io.Discard, io.Discard), message)
	}
}

func TestTheManualsCommandsRun(t *testing.T) {
	dir := t.TempDir()
	command := func(name string, args ...string) {
		output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
		require.NoError(t, err, "%s %s\n%s", name, args, output)
	}
	command("go", "build", "-o", dir, "../../cmd/kcfgtool")
	t.Chdir(dir)
	for _, args := range manual.Commands(t, "go run ./examples/workloads") {
		require.NoError(t, run(t.Context(), args, io.Discard, io.Discard))
	}
	for _, args := range manual.Commands(t, "kcfgtool") {
		command("./kcfgtool", args...)
	}
}
