// Package cases holds small controllers whose right verdict is known, as tests of package kube.
package cases
