//go:build linux

// Spin times the workload race against the SPIN model checker, on a model with
// the same states, and prints the ratios. It needs spin and gcc on PATH.
//
//	make bench-explore
package main

import (
	"cmp"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

//go:embed race.pml
var model []byte

func main() {
	unreduced := flag.Int("unreduced", 12, "the size of the search without reduction")
	reduced := flag.Int("reduced", 16, "the size of the search with reduction")
	runs := flag.Int("runs", 3, "how many runs to take the quickest of")
	flag.Parse()
	if err := compare(*unreduced, *reduced, max(1, *runs)); err != nil {
		fmt.Fprintln(os.Stderr, "bench/spin:", err)
		os.Exit(1)
	}
}

func compare(unreduced, reduced, runs int) error {
	dir, err := os.MkdirTemp("", "bench-spin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := measure("", "go build -o "+filepath.Join(dir, "workloads")+" ./examples/workloads"); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "race.pml"), model, 0o644); err != nil {
		return err
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "search\tstates\tSPIN\texplorer\ttime ratio\tCPU ratio\tbytes a state (SPIN)")
	for _, c := range []struct {
		name, prune, define string
		n                   int
	}{{"unreduced", "none", "-DNOREDUCE", unreduced}, {"reduced", "exact", "", reduced}} {
		var spin, ours usage
		for range runs {
			// -o2 and -o3 keep SPIN from hiding winner, which nothing reads, and from merging the two steps.
			theirs, err := measure(dir, fmt.Sprintf("spin -DN=%d -o2 -o3 -a race.pml", c.n),
				"gcc -O2 -DSAFETY -DNOBOUNDCHECK -DNOFAIR -o pan pan.c "+c.define, "./pan -n -w24")
			mine, err2 := measure(dir, fmt.Sprintf("./workloads -w race -n %d -prune %s -json", c.n, c.prune))
			if err := errors.Join(err, err2); err != nil {
				return err
			}
			if ours.output != "" && ours.output != mine.output {
				return fmt.Errorf("two runs differ:\n%s%s", ours.output, mine.output)
			}
			spin, ours = spin.quicker(theirs), ours.quicker(mine)
		}
		states := spin.number(`(\d+) states, stored`)
		if states == 0 || states != ours.number(`"states":(\d+)`) || !strings.Contains(ours.output, `"complete":true`) {
			return fmt.Errorf("the searches are not the same:\n%s%s", spin.output, ours.output)
		}
		fmt.Fprintf(table, "race %d %s\t%d\t%.2f s\t%.2f s\t%.2f\t%.2f\t%d (%d)\n", c.n, c.name, states,
			spin.wall.Seconds(), ours.wall.Seconds(), ours.wall.Seconds()/spin.wall.Seconds(),
			ours.cpu.Seconds()/spin.cpu.Seconds(), ours.peak/states, spin.peak/states)
	}
	return table.Flush()
}

type usage struct {
	wall, cpu time.Duration
	// peak is the largest resident set of a whole process, in bytes.
	peak   int64
	output string
}

func (u usage) quicker(other usage) usage {
	if cmp.Or(u.wall, other.wall) < other.wall {
		return u
	}
	return other
}

func (u usage) number(pattern string) (n int64) {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(u.output); match != nil {
		n, _ = strconv.ParseInt(match[1], 10, 64)
	}
	return n
}

// measure runs commands in turn, and keeps the output of the last.
func measure(dir string, commands ...string) (u usage, err error) {
	start := time.Now()
	for _, command := range commands {
		words := strings.Fields(command)
		cmd := exec.Command(words[0], words[1:]...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = dir, &stderr
		output, err := cmd.Output()
		if err != nil {
			return u, fmt.Errorf("%s: %w\n%s%s", command, err, output, &stderr)
		}
		u.output = string(output)
		u.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		u.peak = max(u.peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
	}
	u.wall = time.Since(start)
	return u, nil
}
