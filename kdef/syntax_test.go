package kdef_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

func TestTermsPrintInTheDefinitionsSyntax(t *testing.T) {
	const exp = `{"sort": {"name": "Exp"}}`
	production := func(label, items string) string {
		return `{"node": "KProduction", "klabel": {"name": "` + label + `"}, "sort": {"name": "Exp"}, "productionItems": [` + items + `]}`
	}
	d, err := kdef.Parse([]byte(`{"term": {"mainModule": "M", "modules": [{"name": "M", "localSentences": [` +
		production("minus", exp+`, {"value": "-"}, `+exp) + "," +
		production("call", `{"value": "#call"}, {"value": "("}, `+exp+`, {"value": ","}, `+exp+`, {"value": ")"}`) + "," +
		production("halt", `{"value": "#halt"}`) + "," + production("nil", `{"value": ""}`) + `]}]}}`))
	require.NoError(t, err)

	f, one := term.Apply, term.Int(1)
	printer := term.Printer{Syntax: d}
	assert.Equal(t, "#call(1 - (1 - #halt), nil) ~> minus(1)",
		printer.Line(term.Seq(f("call", f("minus", one, f("minus", one, f("halt"))), f("nil")), f("minus", one))))
	printer = term.Printer{Syntax: (*kdef.Definition)(nil)}
	assert.Equal(t, "minus(1, 1)", printer.Line(f("minus", one, one)))
}
