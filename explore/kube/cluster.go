package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore"
)

// A Cluster is what to explore. It needs a Setup or a Program.
type Cluster struct {
	// Scheme holds the Go types. If nil, it is client-go's.
	Scheme *runtime.Scheme
	// Setup registers controllers, indexes and webhooks, as main does. It is called afresh for
	// each run and after each crash, so all that the controllers remember must be made in it.
	Setup func(manager.Manager) error
	// Manager holds the options that main gives its manager, such as cache selectors. Those
	// for the scheme, leader election, logging and servers have no effect.
	Manager manager.Options
	// Programs run beside the manager, by name, each as a process of its own.
	Programs map[string]Program
	// Objects exist at the start, with their status. Put owners before what they own.
	Objects    []client.Object
	Actions    []Action
	Invariants []Invariant
	Faults     []Faults

	// Ignore lists further fields that do not make outcomes different, such as
	// "status.lastSeen" or, for one kind, "Job:status.startTime". A path runs
	// through lists without an index.
	Ignore []string
	// ClusterScoped lists the custom kinds without a manifest that have no namespace.
	ClusterScoped []client.Object
	// Manifests are YAML files, or directories of them, with
	// CustomResourceDefinitions and webhook configurations.
	Manifests []string

	Options explore.Options
}

// A Program is a controller that is built on client-go, or any other client. It talks to the
// cluster through config, and runs until ctx ends.
type Program = func(ctx context.Context, config *rest.Config) error

// An Action is something a user does, once. If Do fails it stays pending, so an
// error also serves to wait for a condition.
type Action struct {
	Name string
	Do   func(context.Context, client.Client) error
	// After names an earlier action that must succeed first.
	After string
	// AtRest makes the action wait until the controllers have nothing left to do.
	// Otherwise it is tried at every point.
	AtRest bool
}

// An Invariant must hold after every write. It has a Check or a CheckWrite, which reports a
// violation by returning an error.
type Invariant struct {
	Name string
	// Check judges the stored objects.
	Check func(context.Context, client.Reader) error
	// Final restricts Check to outcomes.
	Final bool
	// CheckWrite judges each write that changes an object.
	CheckWrite func(Write) error
}

// A Write is one change to one object.
type Write struct {
	// By is the name of a controller or program, "user" or "garbage collector".
	By string
	// Old is nil for a creation, and New for a deletion. They have the kind's Go type, if the
	// scheme has one, and are unstructured otherwise.
	Old, New client.Object
}
