// Package explore finds out whether the order in which pending reconciles run
// can change where a system ends up, or keep it from ending at all.
//
// A [System] is a store of objects and some reconcilers that watch it. [Search]
// returns each distinct outcome with a shortest schedule, the fields in which
// the outcomes differ, livelocks, stuck errors, panics and broken invariants,
// and whether that is everything. [Replay] takes a schedule step by step.
// Package kube puts controller-runtime reconcilers on top of this one.
//
// User code is run rarely. Each run is remembered by the answers that it got
// (memo.go). A step is worked out once from those runs (step.go, faults.go) and
// becomes a few bit patches behind a decision tree (transition.go). The search
// itself (expand.go, batch.go) sees only those, and rows of small integers.
package explore
