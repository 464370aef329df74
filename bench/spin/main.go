//go:build linux

// Spin times the workload race against the SPIN model checker, on a model with
// the same states. The ratios are like for like: one core each, and no compiler. Then it times the small workloads.
// It needs spin and gcc on PATH.
//
//	make bench-explore
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
)

//go:embed race.pml
var model []byte

func main() {
	unreduced := flag.Int("unreduced", 12, "the size of the search without reduction")
	reduced := flag.Int("reduced", 16, "the size of the search with reduction")
	runs := flag.Int("runs", 3, "how many runs to take the quickest of")
	flag.Parse()
	if err := run(*unreduced, *reduced, max(1, *runs)); err != nil {
		fmt.Fprintln(os.Stderr, "bench/spin:", err)
		os.Exit(1)
	}
}

func run(unreduced, reduced, runs int) error {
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

	if err := compare(dir, unreduced, reduced, runs); err != nil {
		return err
	}
	return timeWorkloads(dir, runs)
}

func compare(dir string, unreduced, reduced, runs int) error {
	idle, err := measure(dir, "./workloads -n 1 -json")
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "search\tstates\tSPIN's verifier\tbuilding it\texplorer on one core\tratio\twall time on all cores\tbytes a state\twith the program's own\tSPIN's")
	for _, c := range []struct {
		name, prune, define string
		n                   int
	}{{"unreduced", "none", "-DNOREDUCE", unreduced}, {"reduced", "exact", "", reduced}} {
		// -o2 and -o3 keep SPIN from hiding winner, which nothing reads, and from merging the two steps.
		build, err := measure(dir, fmt.Sprintf("spin -DN=%d -o2 -o3 -a race.pml", c.n), "gcc -O2 -DSAFETY -DNOBOUNDCHECK -DNOFAIR -o pan pan.c "+c.define)
		if err != nil {
			return err
		}
		var spin, ours, oneCore usage
		search := fmt.Sprintf("./workloads -w race -n %d -prune %s -json", c.n, c.prune)
		for range runs {
			theirs, spinErr := measure(dir, "./pan -n -w24")
			mine, err := measure(dir, search)
			alone, aloneErr := measure(dir, "env GOMAXPROCS=1 "+search)
			if err := errors.Join(spinErr, err, aloneErr); err != nil {
				return err
			}
			spin, ours, oneCore = spin.quicker(theirs), ours.quicker(mine), oneCore.quicker(alone)
			if mine.output != alone.output || ours.output != oneCore.output || mine.output != ours.output {
				return fmt.Errorf("the runs differ:\n%s%s%s%s", mine.output, alone.output, ours.output, oneCore.output)
			}
		}
		states := spin.number(`(\d+) states, stored`)
		if states == 0 || states != ours.number(`"states":(\d+)`) || !isComplete(ours) {
			return fmt.Errorf("the searches are not the same:\n%s%s", spin.output, ours.output)
		}
		fmt.Fprintf(table, "race %d %s\t%d\t%.2f s\t%.2f s\t%.2f s\t%.2f\t%.2f s\t%d\t%d\t%d\n", c.n, c.name, states,
			spin.cpu.Seconds(), build.cpu.Seconds(), oneCore.cpu.Seconds(),
			oneCore.cpu.Seconds()/spin.cpu.Seconds(), ours.wall.Seconds(), (ours.peak-idle.peak)/states, ours.peak/states, spin.peak/states)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err = fmt.Printf("\nTimes are CPU times unless marked. Memory is the peak resident set, of which the program takes %d MB for the smallest search.\n\n", idle.peak/1e6)
	return err
}

func timeWorkloads(dir string, runs int) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "workload\tstates\treconciles run\toutcomes\tcomplete\tCPU time")
	for _, workload := range []string{"indep 50", "chain 20", "race 10"} {
		var best usage
		for range runs {
			u, err := measure(dir, "./workloads -json -w "+strings.Replace(workload, " ", " -n ", 1))
			if err != nil {
				return err
			}
			best = best.quicker(u)
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%t\t%.2f s\n", workload, best.number(`"states":(\d+)`),
			best.number(`"reconciles":(\d+)`), best.number(`"outcomes":(\d+)`), isComplete(best), best.cpu.Seconds())
	}
	return table.Flush()
}

func isComplete(u usage) bool { return strings.Contains(u.output, `"complete":true`) }
