// Package builtin holds the defaults and the validation of Kubernetes' own kinds.
//
// Both are tables by Go type, which one walk applies wherever the type occurs in an object: the
// rules of a Container hold in a Pod and in a CronJob. A test holds them against a real server,
// field by field.
package builtin
