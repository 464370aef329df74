// Package install tests kcfgtool as others get it: what a Go program links, and,
// under the build tag "install", the packages of `make dist` and a git URL.
package install
