package kube

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore"
)

// Faults are the budgets of a controller, beyond the delays of a healthy cluster.
type Faults struct {
	// Controller is its name, by default its For kind in lower case. If it is empty,
	// each controller that no other entry names gets these budgets, but no stand-in.
	Controller string
	// Crashes is how often its process may die, at any point. It loses its queues, its
	// memory and the events until it is back. A manager has the largest budget of its controllers.
	Crashes int
	// Interleavings is how often other steps may run between two calls of a reconcile.
	Interleavings int
	// APIErrors is how often a call may fail, or take effect and report a timeout.
	APIErrors int
	// Stalls is how often the controller may do nothing while time passes.
	Stalls      int
	StaleCaches []StaleCache
}

// A StaleCache lets a controller read, and get events for, one kind late.
type StaleCache struct {
	// Kind is any object of the kind, such as &corev1.Pod{}.
	Kind client.Object
	// Lags is how often the cache may fall behind. It catches up one write at a step.
	Lags int
	// Restarts is how often the controller may restart onto an older view.
	Restarts int
	// Depth is the most writes that the cache can be behind. The default is 3.
	Depth int
}

func (s *system) addFaults(all []Faults) error {
	var names []string
	for _, r := range s.Reconcilers {
		names = append(names, r.Name)
	}
	byName := map[string]explore.Faults{}
	for _, f := range all {
		if f.Controller != "" && !slices.Contains(names, f.Controller) {
			return fmt.Errorf("Cluster.Faults names the controller %q, but the controllers are %q", f.Controller, names)
		}
		faults := explore.Faults{Crashes: f.Crashes, Interleavings: f.Interleavings, APIErrors: f.APIErrors, Stalls: f.Stalls}
		for _, cache := range f.StaleCaches {
			kind, err := s.kindOf(cache.Kind)
			if err != nil {
				return fmt.Errorf("a stale cache in Cluster.Faults: %w", err)
			}
			faults.StaleCaches = append(faults.StaleCaches,
				explore.StaleCache{Kind: kind.String(), Lags: cache.Lags, Restarts: cache.Restarts, Depth: cache.Depth})
		}
		byName[f.Controller] = faults
	}
	for i, name := range names {
		faults, named := byName[name]
		if !named && !s.Reconcilers[i].NoDelays {
			faults = byName[""]
		}
		s.Reconcilers[i].Faults = faults
	}
	return nil
}

func (s *system) kindOf(obj client.Object) (schema.GroupKind, error) {
	key, err := s.server.KeyOf(obj)
	return key.Kind, err
}
