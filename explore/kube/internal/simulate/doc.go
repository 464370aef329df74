// Package simulate runs real programs against the in-memory API server, under a scheduler.
//
// A run starts every process afresh in a synctest bubble, whose clock is simulated. Reconciles,
// calls and watch events wait for the scheduler. Whenever all else is blocked (bubble.go), it
// lists the possible moves (run.go), and a policy picks one (policy.go, random.go). The names of
// the steps record every choice, so they are all that a replay needs.
//
// A [Sampler] makes many runs, in worker processes if it can (worker.go), and shrinks the
// schedules of what they find (shrink.go).
package simulate
