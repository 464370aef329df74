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

func TestAllTenAreFoundAndAllFixesAreClean(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), []string{"-json"}, &out, io.Discard))
	var got []map[string]any
	require.NoError(t, json.Unmarshal([]byte(out.String()), &got))
	require.Len(t, got, 10)
	for i, b := range bugs {
		assert.Equal(t, map[string]any{"name": b.name, "found": true, "fixed_is_clean": true}, got[i])
	}
}

func TestEachReportShowsItsMechanismInFewSteps(t *testing.T) {
	evidence := map[string]string{
		"dropped-event":       `{"certificate":"web"}`,
		"permanent-miss":      `"Failed"`,
		"leaked-volume":       "PersistentVolumeClaim default/db-0",
		"last-writer":         "status.phase",
		"restamped-condition": "lastTransitionTime",
		"too-many-pods":       "at most 2 Pods: there are 4",
		"duplicate-job":       "at most 1 Job: there are 2",
		"replayed-deletion":   "volumes restarts",
		"lost-resize":         "crashes after write 1",
		"field-fight":         `"debug" -> "info"`,
	}
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			v, err := b.explore(t.Context())
			require.NoError(t, err)
			assert.True(t, v.faulty.Complete)
			assert.Contains(t, v.faulty.String(), evidence[b.name])
			if i := slices.IndexFunc(v.faulty.Findings, func(f explore.Finding) bool { return f.Problem == b.shows }); i >= 0 {
				assert.LessOrEqual(t, len(v.faulty.Findings[i].Schedule), 8)
				return
			}
			for _, outcome := range v.faulty.Outcomes {
				assert.LessOrEqual(t, len(outcome.Schedule), 8)
			}
		})
	}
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
		pruned, err := b.explore(t.Context())
		require.NoError(t, err)
		build := b.cluster
		b.cluster = func(fixed bool) kube.Cluster {
			cluster := build(fixed)
			cluster.Options.Disable = explore.CommutingReconcilers | explore.NoOpCache | explore.SuccessorMemo
			return cluster
		}
		plain, err := b.explore(t.Context())
		require.NoError(t, err)
		assert.Equal(t, plain.faulty.Problems(), pruned.faulty.Problems(), b.name)
		assert.Len(t, pruned.faulty.Outcomes, len(plain.faulty.Outcomes), b.name)
		assert.True(t, plain.FixedIsClean, b.name)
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
