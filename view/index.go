package view

import (
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/term"
)

// IndexEntry is one proof of a folder.
type IndexEntry struct {
	gate.Row
	// Link is the address of the proof's page, or "" if it has none.
	Link string
	// Verdict is the word of the verdict on a pair of proofs, or "".
	Verdict string
}

// Index writes a page that lists proofs, and links to their pages.
func Index(w io.Writer, title string, entries []IndexEntry) error {
	page, err := template.New("index").Funcs(template.FuncMap{"printable": term.Printable, "tone": indexTone}).Parse(pageFile("index.html"))
	if err != nil {
		return err
	}
	var latest, passed int
	for _, e := range entries {
		if e.Latest {
			if latest++; len(e.States) == 0 {
				passed++
			}
		}
	}
	return page.Execute(w, map[string]any{
		"Title": title, "Entries": entries, "Latest": latest, "Passed": passed, "Style": template.CSS(pageFile("page.css")), //nolint:gosec // our own
		"HasVerdicts": slices.ContainsFunc(entries, func(e IndexEntry) bool { return e.Verdict != "" }),
	})
}

func indexTone(e IndexEntry) string {
	switch {
	case !e.Latest:
		return ""
	case e.Error != "" || slices.Contains(e.States, gate.Failed):
		return "failed"
	case len(e.States) > 0:
		return "pending"
	}
	return strings.ToLower(string(e.Status))
}
