package kdef

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/kcfgtool/kcfgtool/term"
)

// The tables have a line for each label: its name, its kind, and the sorts of its
// result and arguments. They state what runtimeverification/evm-semantics at d818397
// and runtimeverification/kontrol at 0fe0cc4 declare, with the K that they import.
var (
	//go:embed k.tsv
	kText string
	//go:embed kevm.tsv
	kevmText string

	kLabels    = sync.OnceValue(func() map[string]Label { return readTable(kText) })
	kevmLabels = sync.OnceValue(func() map[string]Label { return readTable(kevmText) })
)

// kevmSupersorts holds the subsorts that matter to KEVM's cells. It is not complete.
var kevmSupersorts = map[term.Sort][]term.Sort{
	term.SortInt:            {"Account", "Gas"},
	"Bytes":                 {"AccountCode"},
	"EndStatusCode":         {"StatusCode"},
	"ExceptionalStatusCode": {"EndStatusCode"},
}

var kindNames = map[string]Kind{"partial": Partial, "total": Total, "constructor": Constructor}

func readTable(text string) map[string]Label {
	labels := make(map[string]Label, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		label := Label{Kind: kindNames[fields[1]], Sort: term.Sort(fields[2])}
		for _, sort := range fields[3:] {
			label.Args = append(label.Args, term.Sort(sort))
		}
		labels[fields[0]] = label
	}
	return labels
}

// For returns the definition to use on the proof that has a configuration. KEVM's
// labels have plain names, such as abs and <output>, which mean something else in
// another language. So without a <kevm> cell the sorts of KEVM's cells do not hold,
// and if K generated the configuration, nothing of KEVM's does.
func (d *Definition) For(config *term.Term) *Definition {
	has := func(cell string) bool { return len(term.CTerm{Config: config}.Cells(cell)) > 0 }
	if has("<kevm>") {
		return d
	}
	other := d.clone()
	if has("<generatedCounter>") && d.Production("<kevm>") != nil {
		other = &Definition{assumed: d.assumed} // Kontrol's, found in the working directory
	}
	other.otherCells, other.otherLanguage = true, has("<generatedCounter>")
	return other
}

func (d *Definition) fromTables(name string) (Label, bool) {
	label, ok := kLabels()[name]
	if ok || d != nil && (d.otherLanguage || d.otherCells && strings.HasPrefix(name, "<")) {
		return label, ok
	}
	label, ok = kevmLabels()[name]
	return label, ok
}

// IsStandard reports whether a term applies a label that means what it does in K or KEVM.
func (d *Definition) IsStandard(t *term.Term) bool {
	label, ok := d.fromTables(t.Name())
	if !ok || t.Kind() != term.KApply || len(label.Args) != len(t.Args()) {
		return false
	}
	_, isOwn := kLabels()[t.Name()]
	return isOwn || d.Production(t.Name()) == nil || d.Production("<kevm>") != nil
}
