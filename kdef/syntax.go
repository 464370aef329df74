package kdef

import "github.com/kcfgtool/kcfgtool/term"

// SyntaxOf returns how the definition writes a label, for a term.Printer.
func (d *Definition) SyntaxOf(label string) (term.Production, bool) {
	p := d.Production(label)
	if p == nil {
		return term.Production{}, false
	}
	syntax := term.Production{Sorts: append([]term.Sort{p.Sort}, p.Args...)}
	for _, item := range p.Items {
		if item.Sort != "" || item.Terminal != "" {
			syntax.Items = append(syntax.Items, item.Terminal)
		}
	}
	// The end of a user's list may be written as nothing, which would not show.
	return syntax, len(syntax.Items) > 0
}
