package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/simulate"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
	"github.com/kcfgtool/kcfgtool/term"
)

// A simulation is a Cluster in the terms of package simulate, and its traces in those of package explore.
type simulation struct {
	simulate.System
	cluster *Cluster
	catalog *catalog
}

func newSimulation(ctx context.Context, c *Cluster) (*simulation, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	server, err := transport.NewServer(c.Scheme, c.ClusterScoped, c.Manifests)
	if err != nil {
		return nil, err
	}
	s := &simulation{cluster: c, catalog: new(catalog), System: simulate.System{
		Server: server, Setup: c.Setup, Manager: c.Manager, Programs: c.Programs, Objects: c.Objects, Options: c.Options,
		Logger: simulate.Quiet, Faults: map[string]simulate.Faults{},
	}}
	s.Digest, s.Trial = s.digest, s.trial
	if logger, err := logr.FromContext(ctx); err == nil && logger.GetSink() != nil {
		s.Logger = logger
	}
	for _, a := range c.Actions {
		s.Actions = append(s.Actions, simulate.Action(a))
	}
	for _, inv := range c.Invariants {
		invariant := simulate.Invariant{Name: inv.Name, Check: inv.Check, Final: inv.Final}
		if inv.CheckWrite != nil {
			invariant.CheckWrite = func(by string, old, new *apiserver.Object) error { return inv.CheckWrite(writeOf(by, old, new)) }
		}
		s.Invariants = append(s.Invariants, invariant)
	}
	for _, f := range c.Faults {
		faults := simulate.Faults{Crashes: f.Crashes, APIErrors: f.APIErrors, Stalls: f.Stalls, Interleavings: f.Interleavings}
		for _, cache := range f.StaleCaches {
			key, err := apiutil.GVKForObject(cache.Kind, server.Scheme())
			if err != nil {
				return nil, fmt.Errorf("a stale cache in Cluster.Faults: %w", err)
			}
			faults.StaleCaches = append(faults.StaleCaches, simulate.StaleCache{Kind: key.GroupKind(), Lags: cache.Lags, Restarts: cache.Restarts, Depth: cache.Depth})
		}
		s.Faults[f.Controller] = faults
	}
	return s, nil
}

func (c *Cluster) validate() error {
	if c.Setup == nil && len(c.Programs) == 0 {
		return errors.New("Cluster.Setup is nil")
	}
	if i := slices.IndexFunc(c.Objects, isNil); i >= 0 {
		return fmt.Errorf("Cluster.Objects[%d] is nil", i)
	}
	if i := slices.IndexFunc(c.ClusterScoped, isNil); i >= 0 {
		return fmt.Errorf("Cluster.ClusterScoped[%d] is nil", i)
	}
	for name, program := range c.Programs {
		if program == nil {
			return fmt.Errorf("Cluster.Programs[%q] is nil", name)
		}
	}
	for i, a := range c.Actions {
		earlier := func(name string) bool {
			return slices.ContainsFunc(c.Actions[:i], func(o Action) bool { return o.Name == name })
		}
		switch {
		case a.Name == "" || a.Do == nil:
			return fmt.Errorf("action %d needs a Name and a Do function", i)
		case earlier(a.Name):
			return fmt.Errorf("two actions are named %q", a.Name)
		case a.After != "" && !earlier(a.After):
			return fmt.Errorf("action %q runs after %q, which is not an earlier action", a.Name, a.After)
		}
	}
	for i, inv := range c.Invariants {
		if inv.Name == "" || inv.Check == nil && inv.CheckWrite == nil {
			return fmt.Errorf("invariant %d needs a Name, and a Check or CheckWrite function", i)
		}
	}
	for i, f := range c.Faults {
		if slices.ContainsFunc(c.Faults[:i], func(o Faults) bool { return o.Controller == f.Controller }) {
			return fmt.Errorf("Cluster.Faults has two entries for controller %q", f.Controller)
		}
		least := min(f.Crashes, f.APIErrors, f.Stalls, f.Interleavings)
		for _, cache := range f.StaleCaches {
			if isNil(cache.Kind) {
				return errors.New("a stale cache in Cluster.Faults: its Kind is nil")
			}
			least = min(least, cache.Lags, cache.Restarts, cache.Depth)
		}
		if least < 0 {
			return errors.New("a fault budget is negative")
		}
	}
	if o := c.Options; min(o.MaxNovelWrites, o.Workers) < 0 || o.MaxTime < 0 || o.Horizon < 0 {
		return errors.New("a limit in Options is negative")
	}
	return nil
}

// describe tells clusters apart, as far as their functions let it.
func (c *Cluster) describe() string {
	text := fmt.Sprint(slices.Sorted(maps.Keys(c.Programs)), c.Ignore, len(c.Manifests), c.Options.Delays, c.Options.Horizon)
	for _, o := range c.Objects {
		text += fmt.Sprint(reflect.TypeOf(o), o.GetNamespace(), o.GetName())
	}
	for _, a := range c.Actions {
		text += fmt.Sprint(a.Name, a.After, a.AtRest)
	}
	for _, inv := range c.Invariants {
		text += inv.Name
	}
	for _, f := range c.Faults {
		text += fmt.Sprint(f.Controller, f.Crashes, f.APIErrors, f.Stalls, f.Interleavings, len(f.StaleCaches))
	}
	return text
}

// writeOf gives the objects their Go type, if they have one.
func writeOf(by string, old, new *apiserver.Object) Write {
	as := func(o *apiserver.Object) client.Object {
		if o == nil {
			return nil
		}
		obj, err := transport.As(o, transport.Typed)
		if err != nil {
			obj, _ = transport.As(o, transport.Unstructured) // This form always exists.
		}
		return obj
	}
	return Write{By: by, Old: as(old), New: as(new)}
}

// digest has a catalog for each call, so that memory does not grow with the runs.
func (s *simulation) digest(objects, gone []*apiserver.Object) (sum uint64) {
	c, all := new(catalog), explore.Objects{}
	for _, o := range gone {
		c.term(o)
	}
	for _, o := range objects {
		all[keyOf(o.Key())] = c.term(o)
	}
	for key, value := range c.canonical(all, s.cluster.Ignore) {
		sum += xxhash.Sum64String(fmt.Sprint(key, value.Hash()))
	}
	return sum
}

// A history is a trace with its objects as terms.
type history struct {
	start explore.Objects
	steps explore.Schedule
}

func (s *simulation) history(t *simulate.Trace) (h history, err error) {
	decode := func(text string) (key explore.Key, value *term.Term) {
		if text != "" && err == nil {
			var o *apiserver.Object
			if o, err = s.Server.Decode([]byte(text)); err == nil {
				return keyOf(o.Key()), s.catalog.term(o)
			}
		}
		return key, nil
	}
	h.start = explore.Objects{}
	for _, text := range t.Start {
		key, value := decode(text)
		h.start[key] = value
	}
	for _, step := range t.Steps {
		converted := stepOf(step)
		for _, c := range step.Changes {
			var change explore.Change
			if change.Key, change.Old = decode(c.Old); c.New != "" {
				change.Key, change.New = decode(c.New)
			}
			converted.Changes = append(converted.Changes, change)
		}
		h.steps = append(h.steps, converted)
	}
	return h, err
}

func stepOf(step simulate.Step) explore.Step {
	return explore.Step{Name: step.Name(), Task: step.Task, Failed: step.Error != "", Error: step.Error, Terminal: step.Terminal}
}

// after returns the objects after the first n steps.
func (h history) after(n int) explore.Objects {
	objects := maps.Clone(h.start)
	for _, step := range h.steps[:n] {
		for _, c := range step.Changes {
			if objects[c.Key] = c.New; c.New == nil {
				delete(objects, c.Key)
			}
		}
	}
	return objects
}

// samples converts what the sampler has found.
func (s *simulation) samples(sampler *simulate.Sampler) (explore.Samples, error) {
	samples := explore.Samples{
		Runs: sampler.Runs, Cuts: slices.Clone(sampler.Cuts), Assumptions: s.assumptions(),
		Canonical: func(objects explore.Objects) explore.Objects { return s.catalog.canonical(objects, s.cluster.Ignore) },
		Inspect:   func(objects explore.Objects) []explore.Finding { return s.catalog.inspect(objects) },
	}
	if sampler.Unrepeatable {
		samples.Assumptions = append(samples.Assumptions, "a schedule above may have to be replayed several times: the program depends on the order of a map, or on other chance")
	}
	outcomes, findings := sampler.Found()
	for i, t := range slices.Concat(outcomes, findings) {
		h, err := s.history(t)
		if err != nil {
			return samples, err
		}
		if len(h.start) > 0 {
			samples.Start = h.start
		}
		if i < len(outcomes) {
			o := explore.Outcome{Objects: h.after(len(h.steps)), Schedule: h.steps, Polling: t.Polling}
			for _, step := range t.Stuck {
				o.Stuck = append(o.Stuck, stepOf(step))
			}
			samples.Outcomes = append(samples.Outcomes, o)
			continue
		}
		f := t.Findings[0]
		n := min(f.Steps, len(h.steps))
		finding := explore.Finding{Problem: f.Problem, Message: f.Message, Tasks: f.Tasks, Stack: f.Stack,
			Schedule: h.steps[:n:n], Cycle: h.steps[n:], Objects: h.after(n)}
		for _, step := range finding.Cycle {
			for _, c := range step.Changes {
				if !slices.Contains(finding.Changing, c.Key) {
					finding.Changing = append(finding.Changing, c.Key)
				}
			}
		}
		samples.Findings = append(samples.Findings, finding)
	}
	return samples, nil
}

func (s *simulation) assumptions() []string {
	list := []string{"caches lag, reconciles interleave, lists and queues come in any order, and a second may pass while there is work"}
	if s.Options.Delays < 0 {
		list[0] = "reconciles are atomic, reads are fresh, and time passes only at rest"
	}
	for _, f := range s.cluster.Faults {
		who := f.Controller
		if who == "" {
			who = "each controller and program"
		}
		list = append(list, fmt.Sprintf("in a run, %s has at most these faults: crashes %d, API errors %d, stalls %d", who, f.Crashes, f.APIErrors, f.Stalls))
	}
	if s.Options.Horizon > 0 {
		return append(list, fmt.Sprintf("a run ends after %v", s.Options.Horizon))
	}
	return append(list, "a run ends when its timers have fired, and nothing has changed for eight hours or 3,000 idle steps")
}

func (s *simulation) reader(objects explore.Objects) client.Reader {
	memory := transport.NewMemory()
	for _, value := range objects {
		if o := s.catalog.object(value); o != nil {
			memory.Put(o)
		}
	}
	return transport.NewClient(s.Server, transport.Session{Store: memory})
}
