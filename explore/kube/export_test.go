package kube

import (
	"testing"
	"time"
)

// BeImpatient shortens the wait for a bubble that hangs, until the test ends.
func BeImpatient(t *testing.T) {
	old := patience
	patience = 250 * time.Millisecond
	t.Cleanup(func() { patience = old })
}
