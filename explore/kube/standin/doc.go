// Package standin has small versions of the Job, StatefulSet, Deployment and ReplicaSet controllers,
// and of the scheduler and the kubelet, for exploring a controller that waits for the workloads it creates.
//
// Each is an ordinary controller, registered by its SetupWithManager and named "standin-" and its
// kind. Each of their reconciles is a step of the search, so register only those that you need.
package standin
