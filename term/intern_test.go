package term_test

import (
	"runtime"
	"sync"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/term"
)

func TestEqualTermsAreOneAcrossGoroutinesAndCollections(t *testing.T) {
	built := make([][]*term.Term, 4)
	var group sync.WaitGroup
	for worker := range built {
		group.Go(func() {
			for i := range 5000 {
				term.Apply("garbage", term.Int(i), term.Int(worker))
				built[worker] = append(built[worker], term.Apply("kept", term.Int(i)))
				if i%2000 == 0 {
					runtime.GC()
				}
			}
		})
	}
	group.Wait()
	for _, terms := range built[1:] {
		for i := range terms {
			require.Same(t, built[0][i], terms[i])
		}
	}
}

func TestUnusedTermsAreCollected(t *testing.T) {
	unused := weak.Make(term.Apply("unused", term.Int(1)))
	runtime.GC()
	assert.Nil(t, unused.Value())
}
