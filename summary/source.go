package summary

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

// WriteK writes the module as K source. A rule that is [Rule.Unwritable] becomes a comment.
func (m *Module) WriteK(w io.Writer) error {
	s := newSyntax(m.definition)
	rules, reasons := make([]Rule, len(m.Rules)), make([]string, len(m.Rules))
	for i, rule := range m.Rules {
		if reasons[i] = rule.Unwritable(); reasons[i] == "" {
			rules[i] = m.asSource(rule, s.terminals).mapTerms(s.write)
		}
	}
	out, printer := bufio.NewWriterSize(w, 64<<10), &term.Printer{Syntax: s, Source: true}
	if m.cutLiterals {
		printer.MaxToken = term.LongToken
	}
	fmt.Fprintf(out, "module %s\n", m.Name)
	for _, name := range m.Imports {
		fmt.Fprintf(out, "  imports %s\n", name)
	}
	// Rules use these even if the semantics does not.
	for _, name := range []string{"BOOL", "K-EQUAL"} {
		if s.modules[name] && !slices.Contains(m.Imports, name) {
			fmt.Fprintf(out, "  imports %s\n", name)
		}
	}
	for i, rule := range rules {
		if reasons[i] != "" {
			fmt.Fprintf(out, "\n  // %s is left out: %s.\n", m.Rules[i].Label(), reasons[i])
		} else {
			writeRule(out, printer, rule, m.Priority)
		}
	}
	fmt.Fprintln(out, "endmodule")
	return out.Flush()
}

// Unwritable says why K's compiler takes no text for a rule, or returns "". Without the
// rule, a prover takes the edge's steps one by one.
func (r Rule) Unwritable() (reason string) {
	term.Walk(func(t *term.Term) bool {
		switch {
		case t.Is("<generatedCounter>", 1) && hasRewrite(t):
			reason = "it changes <generatedCounter>, which K lets no rule name"
		case t.Kind() == term.KVariable && t.Sort() != "" && !sortName.MatchString(t.Sort().String()):
			reason = "the sort of " + t.Name() + " is no name in K"
		case t.IsIf() && slices.ContainsFunc(t.Args(), standsForCells):
			reason = "K takes no #if in place of cells"
		case t.Kind() == term.KApply && (strings.HasPrefix(t.Name(), "#freezer") || strings.HasPrefix(t.Name(), "#lambda")):
			reason = "K generates " + term.Printable(t.Name()) + " only after it has read all rules"
		}
		return reason == ""
	}, r.terms()...)
	return reason
}

// asSource returns a rule that means the same, in a shape that K's compiler takes.
func (m *Module) asSource(r Rule, reserved map[string]bool) Rule {
	r.Body = withoutCounter(r.Body)
	r = withoutFunctions(r, m.definition)
	r.Body = withDots(withArrow(r.Body), countUses(r.terms()), m.definition)
	return r.named(func(name string) bool { return !strings.HasPrefix(name, "?") }, reserved)
}

func writeRule(out *bufio.Writer, printer *term.Printer, rule Rule, priority int) {
	fmt.Fprintf(out, "\n  rule [%s]:\n", rule.Label())
	// The compiler adds the outermost cell itself.
	cells := []*term.Term{rule.Body}
	if isTop(rule.Body) {
		cells = slices.DeleteFunc(slices.Clone(rule.Body.Args()), func(cell *term.Term) bool { return cell == dots })
	}
	for _, cell := range cells {
		for line := range printer.Lines(cell) {
			for _, text := range []string{"    ", line, "\n"} {
				_, _ = out.WriteString(text) // Flush reports the error
			}
		}
	}
	writeClause(out, printer, "requires", rule.Requires)
	writeClause(out, printer, "ensures", rule.Ensures)
	fmt.Fprintf(out, "    [priority(%d)]\n", priority)
}

func writeClause(out io.Writer, printer *term.Printer, keyword string, conjuncts []*term.Term) {
	for _, conjunct := range conjuncts {
		fmt.Fprintf(out, "    %8s %s\n", keyword, printer.Conjunct(conjunct))
		keyword = "andBool"
	}
}
