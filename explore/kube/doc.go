// Package kube explores unmodified Kubernetes operators, in go test and without a cluster.
//
// Describe a [Cluster] and call [Check]. It runs the real manager against an in-memory API server,
// on random schedules and a simulated clock. If the reconcilers turn out to be functions of what
// they read, it also searches every schedule. [Replay] takes a reported schedule again, and [Fuzz]
// leaves the choices to Go's fuzzer. Package explore describes the search and the result.
package kube
