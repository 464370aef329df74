// Package kube explores unmodified controller-runtime reconcilers, in go test
// and without a cluster.
//
// Describe a [Cluster] and call [Check]. Watches, predicates, indexes and
// webhooks come from your own SetupWithManager, client calls go to an in-memory
// API server, and time.Now gives the search's logical time. Package explore
// describes the search and its result.
package kube
