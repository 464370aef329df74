//go:build corpus

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

func TestSwapVMAgreesWithPyk(t *testing.T) {
	minimized, pushed := agreesWithPyk(t, testenv.Corpus(t, "swapvm"))
	before, small, smallest := pushed.Total.Before, minimized.Total.After, pushed.Total.After
	assert.Equal(t, []int{1450, 169, 71}, []int{before.Nodes, before.Branches, before.Covers})
	assert.Equal(t, []int{416, 207}, []int{small.Nodes, small.Rules})
	assert.Equal(t, []int{297, 150, 14}, []int{smallest.Nodes, smallest.Rules, smallest.Covers})

	guard := pushed.Proofs[0]
	assert.Contains(t, guard.ID, "test_bothBalancesZeroGuardFiresWhenBothZero")
	assert.Equal(t, []int{128, 31, 5, 0}, []int{guard.Before.Nodes, guard.Before.Splits, guard.After.Nodes, guard.After.Splits})
}
