// Package batch loads the proofs at a path, transforms them on all cores and saves
// the results. It is what the commands minimize, pushdown and expand do, and the server.
package batch
