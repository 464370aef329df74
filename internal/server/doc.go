// Package server answers JSON-RPC 2.0 requests to transform and verify proofs, on
// one pair of streams. docs/protocol.md describes the messages.
//
// Nothing but Z3 processes and the last definition outlives a request.
package server
