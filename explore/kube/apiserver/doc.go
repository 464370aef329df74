// Package apiserver answers controller-runtime client calls as kube-apiserver does, in memory.
//
// It keeps no state of its own. A [Server] describes the kinds, and a [Client] applies their rules
// to the [Storage] and at the time that its [Session] names. Every read goes through that storage,
// and the same calls on the same answers give the same writes: a resourceVersion is a hash of the
// object, and uids and generated names are the first unused ones of a fixed sequence.
//
// A call that is not modelled fails with [ErrNotModelled]. docs/apiserver.md lists what differs
// from a real cluster.
package apiserver
