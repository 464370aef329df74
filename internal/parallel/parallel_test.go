package parallel

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func ExampleMap() {
	fmt.Println(Map(context.Background(), []int{3, 1, 2}, func(n int) int { return n * n }))
	// Output: [9 1 4] <nil>
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() { assert.Contains(t, recover(), "divide by zero") }()
	_, _ = Map(t.Context(), []int{1, 0, 2}, func(n int) int { return 1 / n })
}

func TestOnceDoesEachJobOnce(t *testing.T) {
	var jobs atomic.Int64
	var sum func(int) int
	sum = Once(func(n int) int {
		if jobs.Add(1); n == 0 {
			return 0
		}
		return n + sum(n-1)
	})
	sums, err := Map(t.Context(), []int{100, 99, 4}, sum)
	require.NoError(t, err)
	assert.Equal(t, []int{5050, 4950, 10}, sums)
	assert.EqualValues(t, 101, jobs.Load())
}
