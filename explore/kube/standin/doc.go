// Package standin has small versions of the Job, StatefulSet and Deployment controllers and of the
// kubelet, for exploring a controller that waits for the workloads it creates.
//
// Each is an ordinary controller, registered by its SetupWithManager and named "standin-" and its
// kind. Each of their reconciles is a step of the search, so register only those that you need.
package standin
