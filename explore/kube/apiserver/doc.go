// Package apiserver answers REST requests as kube-apiserver does, in memory.
//
// It keeps no state of its own. A [Server] describes the kinds, and a [Session] applies their rules
// to its [Storage], at its time. Every read goes through that storage. Unless the session has a
// [Sequence], the same requests on the same answers give the same writes: a resourceVersion is a
// hash of the object, and uids and generated names are the first unused ones of a fixed series.
//
// A request that is not modelled fails with [ErrNotModelled], the one name here that users of
// package kube need. docs/apiserver.md lists what differs from a real cluster.
package apiserver
