// Package transport holds the two doors to the in-memory API server.
//
// A [Client] is controller-runtime's client, which calls the server directly, on any storage. The
// search uses it. A [Conn] is an http.RoundTripper on a [Store], which adds discovery and watches,
// so that any Kubernetes client runs on it with no socket. The simulation uses that.
package transport
