// Package wiring learns which controllers a SetupWithManager makes, and which requests each change
// to an object enqueues, by running it against a stand-in manager and cache.
//
// Controllers are warmed up, which starts their sources, and never started. Their queue is replaced
// with a recorder, through a field of a type internal to controller-runtime: the tests of this
// package fail if a new version moves it.
package wiring
