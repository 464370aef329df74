// Workloads explores four small families of controllers whose state counts are known.
//
//	go run ./examples/workloads -w race -n 10 -prune none -json
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

type summary struct {
	States     int                       `json:"states"`
	Reconciles int                       `json:"reconciles"`
	Outcomes   int                       `json:"outcomes"`
	Complete   bool                      `json:"complete"`
	Saved      map[explore.Mechanism]int `json:"saved"`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "workloads:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("workloads", flag.ContinueOnError)
	flags.SetOutput(stderr)
	name := flags.String("w", "race", "the workload: indep, race, racewatch or chain")
	n := flags.Int("n", 3, "its size")
	prune := flags.String("prune", "exact", "exact, or none for only the visited set and the memo")
	delays := flags.Int("delays", 0, "how many delays of a healthy cluster a schedule may hold")
	asJSON := flags.Bool("json", false, "print the counts as JSON instead of the report")
	graph := flags.String("o", "", "save the schedules as a KCFG in this new `file`")
	maxTime := flags.Duration("max-time", 0, "stop after this long, and report what was found")
	if err := flags.Parse(args); err != nil {
		return err
	}
	build := workloads[*name]
	disable, known := map[string]explore.Mechanism{"exact": 0, "none": explore.NoPruning}[*prune]
	switch {
	case build == nil:
		return fmt.Errorf("-w must be indep, race, racewatch or chain, not %q", *name)
	case !known:
		return fmt.Errorf("-prune must be exact or none, not %q", *prune)
	case *n < 1:
		return errors.New("-n must be at least 1")
	case *delays < 0:
		return errors.New("-delays must not be negative")
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}

	cluster := build(*n)
	cluster.Options = explore.Options{Delays: cmp.Or(*delays, -1), Runs: -1, Disable: disable, MaxTime: *maxTime, Progress: func(p explore.Progress) { fmt.Fprintln(stderr, p) }}
	cluster.Options.ProgressInterval = 5 * time.Second
	var err error
	if cluster.Scheme, err = newScheme(); err != nil {
		return err
	}
	result, err := kube.Explore(ctx, cluster)
	if err != nil {
		return err
	}
	if *graph != "" {
		if err := save(result, *graph); err != nil {
			return err
		}
	}
	if *asJSON {
		return json.NewEncoder(stdout).Encode(summary{result.Stats.States, result.Stats.Reconciles, len(result.Outcomes), result.Complete, result.Stats.Saved})
	}
	_, err = fmt.Fprint(stdout, result)
	return err
}

func save(result *kube.Result, path string) error {
	graph, err := result.Graph()
	if err != nil {
		return err
	}
	data, err := graph.MarshalJSON()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
