package view

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

//go:embed page
var pageFiles embed.FS

// scripts are in the order in which they run.
var scripts = []string{"text.js", "layout.js", "paint.js", "graph.js", "details.js", "tables.js", "results.js", "search.js", "main.js"}

func pageFile(name string) string {
	data, _ := pageFiles.ReadFile("page/" + name)
	return string(data)
}

// Verdict is what is known of two proofs, such as the result of verify.Equivalent.
type Verdict struct {
	// Word is "proved", "refuted" or "undecided".
	Word string `json:"word"`
	// Report holds lines that say why.
	Report []string `json:"report"`
}

// Page writes a proof as one HTML page that needs no network.
func Page(w io.Writer, p *proof.Proof, options Options) error {
	return writePage(w, options, nil, p)
}

// ComparisonPage is Page for two proofs, side by side. It takes their states from
// their graphs, and not from Options.State.
func ComparisonPage(w io.Writer, before, after *proof.Proof, verdict Verdict, options Options) error {
	options.State = nil
	return writePage(w, options, &verdict, before, after)
}

func writePage(w io.Writer, options Options, verdict *Verdict, proofs ...*proof.Proof) error {
	data := newPageData(verdict, options.Index)
	for i, p := range proofs {
		own := options
		if i < len(proofs)-1 {
			own.Notes = nil
		}
		if i > 0 && p.Graph != nil {
			data.origins = findOrigins(proofs[0], p)
		}
		if err := data.add(p, own); err != nil {
			return err
		}
	}
	// Marshal escapes "<", so no text can end the script element that holds it.
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	script := "'use strict';\n"
	for _, name := range scripts {
		script += pageFile(name)
	}
	digest := sha256.Sum256([]byte(script))
	_, err = fmt.Fprintf(w, pageFile("page.html"), base64.StdEncoding.EncodeToString(digest[:]),
		html.EscapeString(term.Printable(proofs[0].ID)), pageFile("page.css"), text, script)
	return err
}
