package kube

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/wiring"
	"github.com/kcfgtool/kcfgtool/term"
)

// A system is a Cluster in the terms of package explore.
type system struct {
	explore.System
	catalog
	// ctx carries the caller's values, but no channel, which a bubble could not wait on.
	ctx    context.Context
	server *apiserver.Server
	wiring *wiring.Wiring
	// disturbed means that each call, and the order of concurrent ones, can be observed.
	disturbed bool
	// agesInPause means that time can pass while a reconcile is interrupted.
	agesInPause bool
}

func newSystem(ctx context.Context, server *apiserver.Server, c *Cluster) (s *system, err error) {
	checksWrites := slices.ContainsFunc(c.Invariants, func(inv Invariant) bool { return !inv.Final })
	s = &system{ctx: context.WithoutCancel(ctx), server: server, disturbed: len(c.Faults) > 0 || c.Options.Delays >= 0 || checksWrites}
	s.agesInPause = c.Options.Delays > 1 || slices.ContainsFunc(c.Faults, func(f Faults) bool { return f.Stalls+f.Interleavings > 0 })
	if s.wiring, err = wiring.New(s.server, c.Setup); err != nil {
		return nil, err
	}
	if err := s.describe(c); err != nil {
		s.wiring.Close()
		return nil, err
	}
	return s, nil
}

func isNil(obj client.Object) bool {
	value := reflect.ValueOf(obj)
	return obj == nil || value.Kind() == reflect.Pointer && value.IsNil()
}

func (s *system) describe(c *Cluster) error {
	if others := s.wiring.Ignored(); len(others) > 0 {
		return notModelled("runnables that are not controllers (" + strings.Join(others, ", ") + ")")
	}
	for i, controller := range s.wiring.Controllers() {
		s.Reconcilers = append(s.Reconcilers, s.controller(i, controller))
	}
	if len(s.Reconcilers) == 0 {
		return errors.New("Cluster.Setup registered no controller")
	}
	if err := s.addFaults(c.Faults); err != nil {
		return err
	}
	s.Reconcilers = append(s.Reconcilers, s.garbageCollector())

	for _, a := range c.Actions {
		action := explore.Action{Name: a.Name, After: a.After, AtRest: a.AtRest}
		if a.Do != nil {
			action.Do = func(tx *explore.Tx) (err error) {
				s.run(tx, s.disturbed, func(ctx context.Context, c *transport.Client) { err = a.Do(ctx, c) })
				return err
			}
		}
		s.Actions = append(s.Actions, action)
	}
	for _, inv := range c.Invariants {
		invariant := explore.Invariant{Name: inv.Name, Final: inv.Final}
		if inv.Check != nil {
			invariant.Check = func(tx *explore.Tx) (err error) {
				s.run(tx, false, func(ctx context.Context, c *transport.Client) { err = inv.Check(ctx, c) })
				return err
			}
		}
		if inv.CheckWrite != nil {
			invariant.CheckWrite = func(by explore.Task, c explore.Change) error {
				return inv.CheckWrite(writeOf(strings.TrimSuffix(by.Reconciler, ":"), s.object(c.Old), s.object(c.New)))
			}
		}
		s.Invariants = append(s.Invariants, invariant)
	}

	s.Canonical = func(objects explore.Objects) explore.Objects { return s.canonical(objects, c.Ignore) }
	s.Shape, s.Inspect = s.shape, s.inspect
	s.Words = func(value *term.Term) []string { return uidStarts(s.object(value).JSON()) }
	s.Assumptions = []string{
		"resourceVersion derives from content, so no conflict arises across a change that was undone",
		"stand-ins and the garbage collector are not delayed",
	}
	return s.seed(c.Objects)
}

func (s *system) seed(objects []client.Object) error {
	s.Objects = explore.Objects{}
	memory := transport.NewMemory()
	c := s.wiring.Client(transport.Session{Store: memory})
	var err error
	if stopped := inBubble(0, nil, func() { err = c.Seed(s.ctx, objects...) }); stopped != nil {
		return fmt.Errorf("Cluster.Objects: %w", stopped)
	} else if err != nil {
		return fmt.Errorf("Cluster.%w", err)
	}
	for _, o := range memory.List(&apiserver.Query{}) {
		s.Objects[keyOf(o.Key())] = s.term(o)
	}
	return nil
}

func (s *system) reader(objects explore.Objects) client.Reader {
	memory := transport.NewMemory()
	for _, value := range objects {
		if o := s.object(value); o != nil {
			memory.Put(o)
		}
	}
	return s.wiring.Client(transport.Session{Store: memory})
}
