package kube

import (
	"cmp"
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
)

// A system is a Cluster in the terms of package explore.
type system struct {
	explore.System
	catalog
	// ctx carries the caller's values, but no channel, which a bubble could not wait on.
	ctx    context.Context
	server *apiserver.Server
	wiring *wiring.Wiring
	// hasFaults means that each call, and the order of concurrent ones, can be observed.
	hasFaults bool
}

func newSystem(ctx context.Context, c *Cluster) (s *system, err error) {
	if c.Setup == nil {
		return nil, errors.New("Cluster.Setup is nil")
	}
	for name, objects := range map[string][]client.Object{"Cluster.Objects": c.Objects, "Cluster.ClusterScoped": c.ClusterScoped} {
		if i := slices.IndexFunc(objects, isNil); i >= 0 {
			return nil, fmt.Errorf("%s[%d] is nil", name, i)
		}
	}
	s = &system{ctx: context.WithoutCancel(ctx), hasFaults: len(c.Faults) > 0}
	if s.server, err = transport.NewServer(c.Scheme, c.ClusterScoped, c.Manifests); err != nil {
		return nil, err
	}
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
				s.run(tx, func(ctx context.Context, c *transport.Client) { err = a.Do(ctx, c) })
				return err
			}
		}
		s.Actions = append(s.Actions, action)
	}
	for _, inv := range c.Invariants {
		invariant := explore.Invariant{Name: inv.Name, Final: inv.Final}
		if inv.Check != nil {
			invariant.Check = func(tx *explore.Tx) (err error) {
				s.run(tx, func(ctx context.Context, c *transport.Client) { err = inv.Check(ctx, c) })
				return err
			}
		}
		s.Invariants = append(s.Invariants, invariant)
	}

	s.Canonical = func(objects explore.Objects) explore.Objects { return s.canonical(objects, c.Ignore) }
	s.Shape = s.shape
	s.Assumptions = []string{
		"resourceVersion derives from content, so no conflict arises across a change that was undone",
		"a reconcile that waits for a timer may also run early",
		"lists are in the order of names",
		"of the validation of a real API server, CEL rules and most checks of built-in kinds are left out",
	}
	if ignored := s.wiring.Ignored(); len(ignored) > 0 {
		s.Assumptions = append(s.Assumptions, "runnables that are not controllers do nothing: "+strings.Join(ignored, ", "))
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

// run gives user code a client on tx, and the clock of tx.
func (s *system) run(tx *explore.Tx, code func(context.Context, *transport.Client)) {
	var turns *turnstile
	if s.hasFaults {
		turns = new(turnstile)
	}
	now, live, cache := tx.Now(), s.on(tx.Live()), s.on(tx)
	c := s.wiring.Client(transport.Session{
		Store: live, Cache: cache, Now: epoch.Add(now),
		Around: func(request apiserver.Call, do func() error) (err error) {
			turns.wait(request)
			tx.Atomically(func(call *explore.Tx) {
				cache.tx, live.tx = call, call.Live()
				defer func() { cache.tx, live.tx = tx, tx.Live() }()
				live.wrote = false
				if err = do(); s.hasFaults && request.Writes() && !live.wrote {
					live.touch(request.Key)
				}
			})
			return err
		},
	})
	defer func() {
		if err := cmp.Or(c.NotModelled(), s.wiring.Err()); err != nil {
			tx.Abort(err)
		}
	}()
	if err := inBubble(now, turns, func() {
		ctx, cancel := context.WithCancel(s.ctx)
		defer cancel()
		code(ctx, c)
	}); err != nil {
		tx.Abort(err)
	}
}
