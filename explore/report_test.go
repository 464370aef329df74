package explore_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/kcfgtool/kcfgtool/explore"
)

func TestEncodeRoundTrips(t *testing.T) {
	type value struct {
		Text    string
		Numbers []float64
		Big     int64
		Nested  map[string]*value
		Empty   []bool
	}
	want := value{Text: "\"q\" \x00 é \U0001F600 \a", Numbers: []float64{1, -2.5, 1e40}, Big: 1<<62 + 1,
		Nested: map[string]*value{"a.b": nil, "": {Nested: map[string]*value{}}}, Empty: []bool{}}
	assert.Equal(t, want, Decode[value](Encode(want)))
	assert.Same(t, Encode(map[string]int{"a": 1}), Encode(map[string]any{"a": 1.0}))
	assert.Panics(t, func() { Decode[int](Encode("one")) })
}

func TestChangesNameTheirFields(t *testing.T) {
	type object = map[string]any
	for want, versions := range map[string][2]any{
		`a.b 1 -> 2`:                          {object{"a": object{"b": 1, "c": 1}}, object{"a": object{"b": 2, "c": 1}}},
		`a 1 -> (absent), b (absent) -> true`: {object{"a": 1}, object{"b": true}},
		`a (absent) -> 1`:                     {object{}, object{"a": 1}},
		`l[1].x "p" -> "q"`:                   {object{"l": []any{object{}, object{"x": "p"}}}, object{"l": []any{object{}, object{"x": "q"}}}},
		`l [1] -> [1,2]`:                      {object{"l": []any{1}}, object{"l": []any{1, 2}}},
		`a {"b":1} -> [1]`:                    {object{"a": object{"b": 1}}, object{"a": []any{1}}},
		`a null -> {}`:                        {object{"a": nil}, object{"a": object{}}},
	} {
		assert.Equal(t, "Int x: "+want, Change{Key: key("x"), Old: Encode(versions[0]), New: Encode(versions[1])}.String())
	}
}

func TestAnObjectThatOnlySomeOutcomesHaveDiffers(t *testing.T) {
	result := search(t, lateOutlier(), Options{})
	require.Len(t, result.Differences, 1)
	assert.Equal(t, key("early"), result.Differences[0].Key)
	assert.Contains(t, result.Differences[0].Values, Encode(1))
	assert.Contains(t, result.String(), "(absent)")
}

func TestTheReportEscapesControlCharacters(t *testing.T) {
	result := search(t, system(retrying("r\x1b[2J", func(*Tx) (Requeue, error) { return Requeue{}, errors.New("a\nb") })), Options{})
	assert.Contains(t, result.String(), `stuck: r\x1b[2J fails for ever: a\nb`)
	assert.NotContains(t, result.String(), "\x1b")
}

func TestReplayRunsTheCodeOnceAStep(t *testing.T) {
	runs := 0
	sys := fight()
	inner := sys.Reconcilers[0].Reconcile
	sys.Reconcilers[0].Reconcile = func(tx *Tx, key string) (Requeue, error) {
		runs++
		return inner(tx, key)
	}
	var seen [][2]int
	for frame, err := range Replay(t.Context(), sys, []string{"one", "two", "one", "two", "one"}) {
		require.NoError(t, err)
		seen = append(seen, [2]int{runs, Decode[int](frame.Objects[key("x")])})
	}
	assert.Equal(t, [][2]int{{1, 1}, {1, 2}, {2, 1}, {2, 2}, {3, 1}}, seen)
}

func TestReplayRefusesAStepThatIsNotPending(t *testing.T) {
	var last error
	for _, last = range Replay(t.Context(), tally(2), []string{"r0", "r0", "r1"}) {
	}
	assert.EqualError(t, last, `step 2: "r0" cannot run here; pending are ["r1"]`)
}
