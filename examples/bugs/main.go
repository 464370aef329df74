// Bugs explores mechanisms behind bugs that controllers have really had, each with and without its fix.
//
//	go run ./examples/bugs -json
//	go run ./examples/bugs -name leaked-volume
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

type bug struct {
	name    string
	cluster func(fixed bool) kube.Cluster
	// shows is the problem that the faulty version must have.
	shows explore.Problem
	// report is where the mechanism was described. The controllers here are not copies of those.
	report string
}

var bugs = []bug{
	{"dropped-event", droppedEvent, explore.OrderSensitive, "openshift/cluster-ingress-operator pull request 1538"},
	{"permanent-miss", permanentMiss, explore.OrderSensitive, "bottlerocket-os/bottlerocket-test-system issue 176"},
	{"leaked-volume", leakedVolume, explore.OrderSensitive, "instaclustr/cassandra-operator issue 398"},
	{"last-writer", lastWriter, explore.OrderSensitive, "syntasso/kratix issue 740"},
	{"restamped-condition", restampedCondition, explore.AlwaysWrites, "multigres/multigres-operator pull request 185"},
	{"too-many-pods", tooManyPods, explore.Violation, "ray-project/kuberay issue 715"},
	{"duplicate-job", duplicateJob, explore.Violation, "scylladb/scylla-operator issue 2492"},
	{"replayed-deletion", replayedDeletion, explore.Violation, "pravega/zookeeper-operator issue 312"},
	{"lost-resize", lostResize, explore.OrderSensitive, "rabbitmq/cluster-operator issue 782"},
	{"field-fight", fieldFight, explore.Livelock, "a common pattern"},
	{"stale-expectation", staleExpectation, explore.Violation, "a common pattern"},
	{"lost-error", lostError, explore.Violation, "a common pattern"},
	{"lost-deletion", lostDeletion, explore.Violation, "a common pattern"},
	{"old-view", oldView, explore.Violation, "a common pattern"},
}

type verdict struct {
	Name         string `json:"name"`
	Found        bool   `json:"found"`
	FixedIsClean bool   `json:"fixed_is_clean"`

	faulty, fixed *kube.Result
}

func (b bug) explore(ctx context.Context) (v verdict, err error) {
	search := func(fixed bool) (*kube.Result, error) {
		cluster := b.cluster(fixed)
		if cluster.Scheme, err = newScheme(); err != nil {
			return nil, err
		}
		return kube.Explore(ctx, cluster)
	}
	if v.faulty, err = search(false); err == nil {
		v.fixed, err = search(true)
	}
	if err != nil {
		return v, fmt.Errorf("%s: %w", b.name, err)
	}
	v.Name, v.Found, v.FixedIsClean = b.name, slices.Contains(v.faulty.Problems(), b.shows), isClean(v.fixed)
	return v, nil
}

func isClean(r *kube.Result) bool {
	return !slices.ContainsFunc(r.Problems(), func(p explore.Problem) bool { return p != explore.Sampled })
}

var errUnexpected = errors.New("a bug was missed, or a fix is not clean")

func main() {
	switch err := run(context.Background(), os.Args[1:], os.Stdout, os.Stderr); {
	case errors.Is(err, errUnexpected):
		fmt.Fprintln(os.Stderr, "bugs:", err)
		os.Exit(1)
	case err != nil && !errors.Is(err, flag.ErrHelp):
		fmt.Fprintln(os.Stderr, "bugs:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("bugs", flag.ContinueOnError)
	flags.SetOutput(stderr)
	name := flags.String("name", "", "explore only this bug")
	asJSON := flags.Bool("json", false, "print the verdicts as JSON instead of the reports")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	var verdicts []verdict
	var names []string
	for _, b := range bugs {
		if names = append(names, b.name); *name != "" && *name != b.name {
			continue
		}
		v, err := b.explore(ctx)
		if err != nil {
			return err
		}
		if verdicts = append(verdicts, v); !*asJSON {
			fmt.Fprintf(stdout, "== %s (%s)\n\n%v\n== %[1]s, fixed\n\n%[4]v\n", b.name, b.report, v.faulty, v.fixed)
		}
	}
	if len(verdicts) == 0 {
		return fmt.Errorf("-name must be one of %q, not %q", names, *name)
	}
	if *asJSON {
		if err := json.NewEncoder(stdout).Encode(verdicts); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(verdicts, func(v verdict) bool { return !v.Found || !v.FixedIsClean }) {
		return errUnexpected
	}
	return nil
}
