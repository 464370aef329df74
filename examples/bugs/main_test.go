package main

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/examples/internal/manual"
	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

func TestEachBugIsShownInFewStepsAndEachFixIsClean(t *testing.T) {
	evidence := map[string]string{
		"dropped-event":       `{"certificate":"web"}`,
		"permanent-miss":      `"Failed"`,
		"leaked-volume":       "PersistentVolumeClaim default/db-0",
		"last-writer":         "status.phase",
		"restamped-condition": "lastTransitionTime",
		"too-many-pods":       "at most 2 Pods: there are",
		"duplicate-job":       "at most 1 Job: there are 2",
		"replayed-deletion":   "behind]",
		"lost-resize":         "crashes",
		"field-fight":         `"debug" -> "info"`,
		"stale-expectation":   "user: evict the Pod",
		"lost-error":          "fails]",
		"lost-deletion":       "cloud:logs",
		"old-view":            "Secret default/7: deleted",
	}
	require.Len(t, evidence, len(bugs))
	const few = 12
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			v, err := b.explore(t.Context())
			require.NoError(t, err)
			require.True(t, v.Found, v.faulty)
			assert.True(t, v.FixedIsClean, v.fixed)
			assert.Contains(t, v.faulty.String(), evidence[b.name])
			if i := slices.IndexFunc(v.faulty.Findings, func(f explore.Finding) bool { return f.Problem == b.shows }); i >= 0 {
				assert.LessOrEqual(t, len(v.faulty.Findings[i].Schedule), few)
				return
			}
			for _, outcome := range v.faulty.Outcomes {
				assert.LessOrEqual(t, len(outcome.Schedule), few)
			}
		})
	}
}

func TestVerdictsAsJSON(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), []string{"-json", "-name", "last-writer"}, &out, io.Discard))
	var got []map[string]any
	require.NoError(t, json.Unmarshal([]byte(out.String()), &got))
	assert.Equal(t, []map[string]any{{"name": "last-writer", "found": true, "fixed_is_clean": true}}, got)
}

func TestBugsThatNeedAFaultAreNotFoundWithoutIt(t *testing.T) {
	tried := 0
	for _, b := range bugs {
		cluster := b.cluster(false)
		if cluster.Faults == nil {
			continue
		}
		tried++
		cluster.Faults = nil
		b.cluster = func(bool) kube.Cluster { return cluster }
		v, err := b.explore(t.Context())
		require.NoError(t, err)
		assert.Empty(t, v.faulty.Problems(), b.name)
	}
	assert.Equal(t, 4, tried)
}

func TestPruningChangesNoVerdict(t *testing.T) {
	for _, b := range bugs {
		if b.name == "stale-expectation" {
			continue // It has memory, so it cannot be searched.
		}
		var results []*kube.Result
		for _, disable := range []explore.Mechanism{0, explore.CommutingReconcilers | explore.NoOpCache | explore.SuccessorMemo} {
			cluster := b.cluster(false)
			cluster.Scheme, _ = newScheme()
			cluster.Options = explore.Options{Runs: -1, Disable: disable}
			result, err := kube.Explore(t.Context(), cluster)
			require.NoError(t, err, b.name)
			results = append(results, result)
		}
		assert.Equal(t, results[1].Problems(), results[0].Problems(), b.name)
		assert.Len(t, results[0].Outcomes, len(results[1].Outcomes), b.name)
	}
}

func TestOneBugByName(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), []string{"-name", "leaked-volume"}, &out, io.Discard))
	assert.Equal(t, 2, strings.Count(out.String(), "== "))
	assert.ErrorContains(t, run(t.Context(), []string{"-name", "typo"}, io.Discard, io.Discard), `not "typo"`)
}

func TestTheManualsCommandsRun(t *testing.T) {
	for _, args := range manual.Commands(t, "go run ./examples/bugs") {
		assert.NoError(t, run(t.Context(), args, io.Discard, io.Discard))
	}
}
