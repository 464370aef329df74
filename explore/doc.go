// Package explore finds out whether the order and timing of reconciles can
// change where a system ends up, or keep it from ending at all.
//
// A [System] is a store of objects and some reconcilers that watch it. [Search]
// returns each distinct outcome with a schedule, the fields in which the
// outcomes differ, livelocks, stuck errors, panics and broken invariants, and
// whether that is everything. [Replay] takes a schedule step by step.
// Package kube puts controller-runtime reconcilers on top of this one.
//
// This package is the API, the report and the graph. The work is done in
// internal/memo (runs of user code), internal/model (steps, time, delays and
// faults) and internal/search (passes over the states).
package explore
