// Package install tests kcfgtool as others get it, under the build tag "install":
// from the packages of `make dist`, and from a git URL.
package install
