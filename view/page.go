package view

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"

	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

var (
	//go:embed page/page.html
	pageMarkup string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/layout.js
	layoutScript string
	//go:embed page/graph.js
	graphScript string
	//go:embed page/paint.js
	paintScript string
	//go:embed page/details.js
	detailsScript string
	//go:embed page/main.js
	mainScript string
)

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
	data := newPageData(verdict)
	for _, p := range proofs {
		if err := data.add(p, options); err != nil {
			return err
		}
	}
	// Marshal escapes "<", so no text can end the script element that holds it.
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	script := "'use strict';\n" + layoutScript + graphScript + paintScript + detailsScript + mainScript
	digest := sha256.Sum256([]byte(script))
	_, err = fmt.Fprintf(w, pageMarkup, base64.StdEncoding.EncodeToString(digest[:]),
		html.EscapeString(term.Printable(proofs[0].ID)), pageStyle, text, script)
	return err
}
