// Package model says which steps a system can take in a state.
//
// A step is worked out once, on a draft of the next state that records all that
// it reads (step.go, reconcile.go). It then becomes a few bit patches behind a
// decision tree (transition.go), which is all that the search sees of it.
//
// Time is in timer.go and rest.go. Each delay and each fault is one file, which
// adds its variables, tasks and hooks to the model (disturbance.go).
package model
