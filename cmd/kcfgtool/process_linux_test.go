package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/kcfgtool/kcfgtool/internal/staging"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// TestAsAProcess has what needs the real program: signals, limits and a terminal.
func TestAsAProcess(t *testing.T) {
	built := program(filepath.Join(t.TempDir(), "kcfgtool"))
	output, err := exec.Command("go", "build", "-buildvcs=false", "-o", string(built), ".").CombinedOutput()
	require.NoError(t, err, "%s", output)

	t.Run("killed at random instants", built.testKill)
	t.Run("full disk", built.testFullDisk)
	t.Run("two runs on one proof", built.testTwoRuns)
	t.Run("interrupt", built.testInterrupt)
	t.Run("past the limits", built.testLimits)
	t.Run("progress bar", built.testProgressBar)
}

type program string

func (p program) start(t *testing.T, args ...string) *exec.Cmd {
	process := exec.CommandContext(t.Context(), string(p), args...)
	require.NoError(t, process.Start())
	return process
}

func wait(process *exec.Cmd) exitCode {
	_ = process.Wait()
	return exitCode(process.ProcessState.ExitCode())
}

// limited runs the program under a ulimit, and returns all that it printed.
func (p program) limited(limit string, args ...string) (exitCode, string) {
	process := exec.Command("sh", append([]string{"-c", "ulimit " + limit + ` && exec "$0" "$@"`, string(p)}, args...)...)
	output, _ := process.CombinedOutput()
	return exitCode(process.ProcessState.ExitCode()), string(output)
}

// longProof is a chain of large nodes, of which minimize keeps every other one.
func longProof() *proof.Proof {
	g := kcfg.New()
	for i := range 40 {
		id := g.Add(term.CTerm{Config: term.Apply("<k>", term.Int(i), term.Token(strings.Repeat("x", 1000*i), "Bytes"))})
		if id > 3 {
			g.Link(id-1, kcfg.NewEdge(id, 1))
		}
		if id%2 == 0 {
			g.Aliases[fmt.Sprint("n", id)] = id
		}
	}
	g.Link(1, kcfg.NewEdge(3, 1))
	return &proof.Proof{ID: "p", Graph: g, Init: 1, Target: 2}
}

// oldAndNew returns the files of longProof's directory, before and after minimize.
func oldAndNew(t *testing.T) (old, minimized map[string]string) {
	dir := filepath.Join(folderOf(t, longProof()), "p")
	old = testenv.Files(t, dir)
	reportOf(t, exitOK, "minimize", dir, "--in-place")
	minimized = testenv.Files(t, dir)
	require.Less(t, len(minimized), len(old))
	return old, minimized
}

func drafts(folder string) []string {
	found, _ := filepath.Glob(filepath.Join(folder, staging.Prefix+"*"))
	return found
}

const countProofsAsPyk = `
import os, sys
from pathlib import Path
from pyk.proof import Proof
for folder in map(Path, sys.argv[1:]):
    print([Proof.read_proof_data(folder, name).id for name in os.listdir(folder) if Proof.proof_data_exists(name, folder)])
`

func (p program) testKill(t *testing.T) {
	old, minimized := oldAndNew(t)
	timed, began := folderOf(t, longProof()), time.Now()
	require.Equal(t, exitOK, wait(p.start(t, "minimize", timed, "--in-place")))
	whole, random := time.Since(began), rand.New(rand.NewPCG(1, 2))

	var folders, littered []string
	for len(folders) < 25 || len(littered) == 0 {
		require.Less(t, len(folders), 300, "no kill came during a save")
		folder := folderOf(t, longProof())
		process := p.start(t, "minimize", folder, "--in-place")
		time.Sleep(time.Duration(random.Int64N(int64(whole)) >> (len(folders) % 3)))
		require.NoError(t, process.Process.Kill())
		_ = process.Wait()
		files := testenv.Files(t, filepath.Join(folder, "p"))
		require.True(t, maps.Equal(files, old) || maps.Equal(files, minimized), "neither the old proof nor the new one")
		if folders = append(folders, folder); drafts(folder) != nil {
			littered = append(littered, folder)
		}
	}
	assert.Equal(t, strings.Repeat("['p']\n", len(folders)), string(testenv.Python(t, countProofsAsPyk, folders...)))
	assert.Equal(t, []string{"p"}, idsOf(reportOf(t, exitOK, "minimize", littered[0], "--in-place")))
	assert.Empty(t, drafts(littered[0]))
}

func (p program) testFullDisk(t *testing.T) {
	folder := folderOf(t, longProof())
	old := testenv.Files(t, folder)
	for _, destination := range []string{"--in-place", "-o" + filepath.Join(t.TempDir(), "out")} {
		code, output := p.limited("-f 20", "minimize", folder, destination)
		assert.Equal(t, exitBadInput, code)
		assert.Regexp(t, `/p/kcfg/nodes/\d+.json: file too large`, output)
		assert.True(t, maps.Equal(old, testenv.Files(t, folder)))
	}

	disk := t.TempDir()
	if err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", disk).Run(); err != nil {
		t.Log("this system gives no private mounts, so only the limit on file size stood for a full disk:", err)
		return
	}
	const onSmallDisk = `mount -t tmpfs -o size=1m tmpfs "$1" && cp -R "$2/." "$1" && { "$0" minimize "$1" --in-place; echo "exit $?"; cp -R "$1/." "$3"; }`
	left := t.TempDir()
	output, err := exec.Command("unshare", "-rm", "sh", "-c", onSmallDisk, string(p), disk, folder, left).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Regexp(t, `(?s)no space left on device.*exit 2`, string(output))
	assert.True(t, maps.Equal(old, testenv.Files(t, left)))
}

func (p program) testTwoRuns(t *testing.T) {
	_, minimized := oldAndNew(t)
	for range 5 {
		folder := folderOf(t, longProof())
		first, second := p.start(t, "minimize", folder, "--in-place"), p.start(t, "minimize", folder, "--in-place")
		codes := []exitCode{wait(first), wait(second)}
		assert.Contains(t, codes, exitOK)
		assert.Subset(t, []exitCode{exitOK, exitBadInput}, codes)
		assert.True(t, maps.Equal(minimized, testenv.Files(t, filepath.Join(folder, "p"))))
		assert.Empty(t, drafts(folder))
	}
}

func (p program) testInterrupt(t *testing.T) {
	folder, pidFile := folderOf(t, caseNamed(t, "merge_three_way", "p")), filepath.Join(t.TempDir(), "pid")
	want := testenv.Files(t, folder)
	process := p.start(t, "pushdown", folder, "--in-place", "--timeout", "1h", "--z3", fakeZ3(t, `grep -q check-sat; echo $$ > '`+pidFile+`'; exec sleep 600`))
	var solver int
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(pidFile)
		_, err := fmt.Sscanln(string(text), &solver)
		return err == nil
	}, time.Minute, 5*time.Millisecond)
	require.NoError(t, process.Process.Signal(os.Interrupt))
	assert.Equal(t, exitInterrupted, wait(process))
	assert.Equal(t, want, testenv.Files(t, folder))
	assert.Eventually(t, func() bool {
		running, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", solver))
		return len(running) == 0
	}, time.Minute, 5*time.Millisecond, "the solver outlived the run")
}

func (p program) testLimits(t *testing.T) {
	const memoryCap, sequence = "-d 400000", `{"node":"KSequence","items":[`
	for want, damage := range map[string]func(node string){
		"larger than the limit": func(node string) { require.NoError(t, os.Truncate(node, 50<<30)) },
		"nest deeper":           func(node string) { testenv.Write(t, node, `{"cterm":{"config":`+strings.Repeat(sequence, 1e6)) },
		"depth: maximum":        func(node string) { testenv.Write(t, node, `{"unknown":`+strings.Repeat("[", 30e6)) },
	} {
		folder := folderOf(t, caseNamed(t, "merge_basic", "p"))
		damage(filepath.Join(folder, "p/kcfg/nodes/3.json"))
		code, output := p.limited(memoryCap, "pushdown", folder, "--in-place")
		assert.Equal(t, exitBadInput, code)
		assert.Regexp(t, "nodes/3.json: .*"+want, output)
	}

	deepest := caseNamed(t, "merge_basic", "p")
	for _, id := range []kcfg.NodeID{5, 6} {
		node, deep := *deepest.Graph.Node(id), term.Int(int(id))
		for range term.MaxDepth - 100 {
			deep = term.Apply("<cell>", deep)
		}
		node.Config = term.Apply("<top>", node.Config, deep)
		deepest.Graph.Put(node)
	}
	code, output := p.limited(memoryCap, "pushdown", folderOf(t, deepest), "--in-place")
	assert.Equal(t, exitOK, code, "%.1000s", output)
}

func (p program) testProgressBar(t *testing.T) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer screen.Close()
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, errors.Join(err, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)))
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|unix.O_NOCTTY, 0)
	require.NoError(t, err)

	process := exec.Command(string(p), "minimize", folderOf(t, caseNamed(t, "lift_basic", "a"), caseNamed(t, "lift_basic", "b")), "--dry-run")
	process.Stderr, process.Env = terminal, append(os.Environ(), "TERM=xterm")
	stdout, err := process.Output()
	require.NoError(t, errors.Join(err, terminal.Close()))
	shown, _ := io.ReadAll(screen) // ends with an error, once the terminal is closed
	assert.Regexp(t, `\[=+ +\] 1/2 proofs(\r\x1b\[K)+$`, string(shown))
	assert.NotContains(t, string(stdout), "\r")
}
