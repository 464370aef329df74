package explain

import (
	"fmt"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/smt"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/verify"
)

// miss is something that the target asks, and that a state is not proved to give.
type miss struct {
	goal *term.Term
	// text is "" for a constraint, of which what to say depends on the values.
	text string
}

// misses returns what a state lacks of the target. If <k> starts otherwise, the rest is
// beside the point, since the program has not ended.
func (e *explainer) misses(state term.CTerm, premises []*term.Term) (misses []miss) {
	target, ok := e.states[e.Target]
	if !ok || state.IsBottom() {
		return nil
	}
	instance := verify.Instance(e.Prover, state, target)
	if k, wanted := content(state, "<k>"), content(instance, "<k>"); k != nil && wanted != nil {
		if a, b := firstItem(k), firstItem(wanted); a.Kind() != term.KVariable && b.Kind() != term.KVariable && !a.SameHead(b) {
			return []miss{{term.Bottom, "<k> must be " + e.printer.Line(content(target, "<k>"))}}
		}
	}
	if !instance.Config.IsTop() {
		for _, d := range termdiff.New(e.Definition()).Compare(state.Config, instance.Config) {
			if m := e.missedCell(d.Path.String(), d.Values[0], d.Values[1]); m.goal == term.Bottom || !e.Proves(premises, m.goal) {
				misses = append(misses, m)
			}
		}
	}
	for _, goal := range e.Facts(premises...).Unsettled(instance.Constraints) {
		if !e.Proves(premises, goal) {
			misses = append(misses, miss{goal: goal})
		}
	}
	return misses
}

func firstItem(k *term.Term) *term.Term {
	if len(k.Items()) == 0 {
		return k
	}
	return k.Items()[0]
}

func (e *explainer) missedCell(place string, is, wanted *term.Term) miss {
	switch {
	case is == nil:
		return miss{term.Bottom, place + " is missing"}
	case wanted == nil:
		return miss{term.Bottom, place + " is not in the target"}
	}
	is, wanted = termdiff.Content(is), termdiff.Content(wanted)
	return miss{smt.Equal(is, wanted), fmt.Sprintf("%s is %s, and must be %s", place, e.printer.Line(is), e.printer.Line(wanted))}
}

// successNeeds says, for each argument of foundry_success after the status, what it means if it is set.
var successNeeds = []string{
	"an assertion of DSTest or a cheat code failed",
	"expectRevert was called, and nothing reverted",
	"an expected call or create did not happen",
	"expectEmit was called, and no event was recorded",
	"an expected event was not emitted",
}

// describeMiss puts Kontrol's predicate for a passing test in words.
func (e *explainer) describeMiss(m miss, values *smt.Evaluator) (reasons []string) {
	if m.text != "" {
		return []string{m.text}
	}
	wanted := term.AsBool(m.goal)
	isSuccess := func(t *term.Term) bool { return t.Name() == "foundry_success" && e.Definition().IsStandard(t) }
	switch {
	case wanted != nil && wanted.Is("notBool_", 1) && isSuccess(wanted.Args()[0]):
		return []string{"the test must fail, and foundry_success holds"}
	case wanted != nil && isSuccess(wanted):
		for i, arg := range wanted.Args() {
			switch value, _ := values.Value(arg); {
			case value == nil || value == term.False || value == term.Int(0) || strings.HasPrefix(value.Name(), "EVMC_SUCCESS"):
			case i == 0:
				reasons = append(reasons, "foundry_success: the status must be EVMC_SUCCESS")
			default:
				reasons = append(reasons, "foundry_success: "+successNeeds[i-1])
			}
		}
	}
	if reasons == nil {
		return []string{e.condition(m.goal)}
	}
	return reasons
}
