//go:build browser

package view_test

import (
	"bytes"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/gate"
	"github.com/kcfgtool/kcfgtool/internal/exploration"
	"github.com/kcfgtool/kcfgtool/internal/sketch"
	"github.com/kcfgtool/kcfgtool/internal/synth"
	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/view"
)

var shots = flag.String("shots", "", "save screenshots of the tests in this directory")

func (b tab) keep(name string) {
	if *shots != "" {
		b.screenshot(filepath.Join(*shots, name+".png"))
	}
}

func (b tab) run(script string) { b.do(chromedp.Evaluate[chromedp.Void](script)) }

func (b tab) selected() kcfg.NodeID { return eval[kcfg.NodeID](b, `selected.id`) }

func (b tab) litSteps() []string {
	return eval[[]string](b, `[...lit].filter(part => part.kind === 'edge').flatMap(arrow => texts(arrow.cases[0].rules))`)
}

// copied selects what a script gives a range for, copies it, and pastes it.
func (b tab) copied(selectIt string) string {
	command := func(name string) {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Commands: []string{name}})
		require.NoError(b.t, err)
	}
	b.run(`{ const range = document.createRange(); ` + selectIt + `; getSelection().removeAllRanges(); getSelection().addRange(range); }`)
	command("copy")
	b.run(`document.body.append(el('textarea', {id: 'pasted'})); pasted.focus()`)
	command("paste")
	defer b.run(`pasted.remove()`)
	return eval[string](b, `pasted.value`)
}

func contentsOf(selector string) string {
	return fmt.Sprintf(`range.selectNodeContents(document.querySelector(%q))`, selector)
}

// A proof of 400 nodes.
func largePair(t *testing.T) (before, after *proof.Proof, page string) {
	before = synth.Tree(100)
	after = pushedDown(t, before)
	return before, after, comparison(t, before, after, view.Verdict{Word: "proved"})
}

func TestBrowserShowsWhatANodeStandsFor(t *testing.T) {
	before, _, page := largePair(t)
	b := open(t, page)
	merged := b.selected()
	origins := eval[[]kcfg.NodeID](b, `[...lit].filter(node => node.graph === graphs[0] && node.shown).map(node => node.id)`)
	require.Len(t, origins, len(b.texts("table.cases tbody tr")))
	var links []string
	for _, id := range origins {
		assert.Equal(t, []kcfg.NodeID{before.Target}, before.Graph.Targets(id))
		links = append(links, fmt.Sprint("node ", id))
	}
	assert.ElementsMatch(t, links, b.texts("table.cases td .link"))
	b.keep("origins")

	first := b.texts("table.cases td .link")[0]
	b.click("table.cases td .link")
	assert.Contains(t, b.texts("#details h2")[0], "Before: "+strings.Replace(first, "n", "N", 1))
	assert.Equal(t, []string{fmt.Sprint("node ", merged)}, b.texts("#details .twins .link"))
}

func TestBrowserKeepsTheSelectionInTheAddress(t *testing.T) {
	_, _, page := largePair(t)
	b := open(t, page)
	b.search("node 261")
	address := eval[string](b, `location.href`)
	assert.Equal(t, b.url+"#before&node=261", address)

	b.do(chromedp.Navigate("file://"+filepath.Dir(strings.TrimPrefix(b.url, "file://"))+"/./page.html?again"), chromedp.Navigate(address))
	assert.Equal(t, []string{"261"}, b.all(".graph:first-child .card.selected", "dataset.id"))
	b.run(`location.hash = 'after&node=1'`)
	assert.Equal(t, []string{"1"}, b.all(".graph:last-child .card.selected", "dataset.id"))
	b.run(`location.hash = 'node=99999&outcome=%'`)
	assert.EqualValues(t, 1, b.selected())
}

func TestBrowserOpensAFailedProofOnItsFailingLeaf(t *testing.T) {
	p := synth.Tree(100)
	leaf := p.Graph.Predecessors()[p.Target][77]
	p.Graph.Link(leaf, nil)
	var page bytes.Buffer
	notes := []string{"status: EVMC_REVERT", "reached by <b>ARG_0</b> = 7"}
	require.NoError(t, view.Page(&page, p, view.Options{Notes: map[kcfg.NodeID][]string{leaf: notes}}))
	b := open(t, page.String())
	assert.Equal(t, []string{fmt.Sprint(leaf)}, b.all(".card.selected.failing", "dataset.id"))
	assert.Equal(t, notes, b.texts("#details .why code"))
	b.keep("failed")
}

// cutShort returns an exploration in which two orders lead to outcome 1. Its schedule is the second.
func cutShort(t *testing.T, coverage string) *proof.Proof {
	p := sketch.Proof(`
		1 {k: seq(), x: 0}
		1 chooses 2
		1 chooses 3
		2 -1-> 4 {x: 1}
		3 -1-> 5 {x: 2}
		4 -1-> 6 {x: 3} is terminal
		5 chooses 7
		5 chooses 8
		7 -1-> 6
		8 -1-> 9 {x: 4}
		9 -1-> 10 {x: 5}
		10 -1-> 9`)
	p.Graph.Aliases = map[string]kcfg.NodeID{"init": 1, "outcome-1": 6, "finding-1": 9}
	record := exploration.Record{
		Coverage: coverage, Reasons: []string{"the limit of 10 states"}, States: 10,
		Outcomes: []exploration.Outcome{{Alias: "outcome-1", Schedule: []string{"r3_5", "changes nothing", "r7_6"}}},
		Findings: []exploration.Finding{{
			Alias: "finding-1", Problem: "livelock", Message: "<x> flips for ever", Schedule: []string{"r3_5", "r8_9"}, Cycle: []string{"r9_10", "r10_9"},
		}},
	}
	if coverage != "" {
		require.NoError(t, record.Attach(p.Graph))
	}
	return p
}

func TestBrowserShowsCoverageFindingsAndSchedules(t *testing.T) {
	b := open(t, pageOf(t, cutShort(t, "incomplete")))
	assert.Equal(t, []string{"cut short"}, b.texts(".coverage.failed"))
	assert.Contains(t, b.texts(card(9) + ".failing.selected")[0], "<x> flips for ever")
	assert.Equal(t, []string{"<x> flips for ever"}, b.texts("#details .message"))
	assert.Equal(t, []string{"r3_5", "r8_9", "r9_10", "r10_9"}, b.texts(".schedule li"))
	assert.Equal(t, b.texts(".schedule li"), b.litSteps())
	b.keep("finding")

	b.search("outcome 1")
	assert.Equal(t, []string{"r3_5", "changes nothing", "r7_6"}, b.texts(".schedule li"))
	assert.ElementsMatch(t, []string{"1", "3", "5", "7", "6"}, b.all(".card.lit", "dataset.id"))
	b.click(".schedule .link")
	assert.Equal(t, "#outcome=1&node=5", eval[string](b, `location.hash`), "a step is seen within its schedule")
	b.do(chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.ArrowDown))
	assert.Equal(t, "#outcome=1", eval[string](b, `location.hash`))

	b.click(".coverage")
	assert.Contains(t, b.texts("#sheet")[0], "the limit of 10 states")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.click("button.findings")
	b.click("table.findings .link")
	assert.EqualValues(t, 9, b.selected())

	for coverage, want := range map[string]string{"sampled": "sampled", "": "coverage not recorded"} {
		b := open(t, pageOf(t, cutShort(t, coverage)))
		assert.Equal(t, []string{want}, b.texts(".coverage.pending"))
		assert.NotEmpty(t, b.litSteps())
	}
}

func TestBrowserCopiesWholeTerms(t *testing.T) {
	long := term.Apply("f", term.Token(strings.Repeat("7", 1000), term.SortInt), term.Var("END", term.SortInt))
	conditions := sketch.Predicates("X < 1, Or(Y < 2, Z < 3)")
	b := open(t, pageOf(t, chainOf(state(cell("a", long), cell("b", term.Int(5))).And(conditions...))))
	assert.Less(t, len(b.texts("code.cut")[0]), 200)
	assert.Equal(t, long.String(), b.copied(contentsOf("code.cut")))
	assert.Equal(t, "a: "+long.String()+"\nb: 5", b.copied(contentsOf(".cells .fields")))
	assert.Equal(t, "f(77", b.copied(`const text = document.querySelector('code.cut').firstChild; range.setStart(text, 0); range.setEnd(text, 4)`))
	assert.Equal(t, "X <Int 1 #And (Y <Int 2 #Or Z <Int 3)", strings.Join(strings.Fields(b.copied(contentsOf(".conditions"))), " "))
}

func TestBrowserShowsWhereCasesDiffer(t *testing.T) {
	zeros := strings.Repeat(`\x00`, 200)
	text := "1 {k: run, x: X, y: Y, out: 0, more: 0, wide: 0}\n"
	for i, condition := range []string{"X < 0, Y < 0", "X < 0, Y >= 0", "X >= 0, Y < 0", "X >= 0, Y >= 0"} {
		text += fmt.Sprintf("1 splits %d if %s\n%[1]d -1-> %[3]d {out: \"%[4]s\\x0%[5]d%[4]s\\x0%[6]d%[4]s\", more: %[1]d, wide: %[7]s%[1]d}\n",
			2+i, condition, 6+i, zeros, i/2, i%2, strings.Repeat("9", 70))
	}
	result, err := pushdown.Run(t.Context(), sketch.Proof(text), pushdown.Options{MergeOn: []string{"k"}})
	require.NoError(t, err)
	b := open(t, pageOf(t, result.Proof))
	b.do(chromedp.EmulateViewport(900, 700))
	values := b.texts("table.cases td:nth-child(2)")
	require.Len(t, values, 4)
	distinct := map[string]bool{}
	for _, value := range values {
		assert.Regexp(t, `^[0-9x…]{10,200}$`, value)
		distinct[value] = true
	}
	assert.Len(t, distinct, 4)
	assert.Equal(t, []string{"1", "1"}, b.texts("table.cases tr:last-child td:nth-child(2) mark"))
	assert.Equal(t, "0x"+strings.Repeat("00", 602), b.copied(contentsOf("table.cases td:nth-child(2) code")))
	assert.Equal(t, "X <Int 0 #And Y <Int 0", strings.TrimSpace(b.copied(contentsOf("table.cases tbody th"))))

	condition, value := b.box("table.cases tbody th"), b.box("table.cases td")
	b.run(`document.querySelector('#cases .scroll').scrollLeft = 1000`)
	assert.Less(t, b.box("table.cases td").X, value.X)
	assert.Equal(t, condition, b.box("table.cases tbody th"))
	b.keep("cases")
}

func TestBrowserSearchSaysWhatMatched(t *testing.T) {
	p := synth.Tree(100)
	b := open(t, pageOf(t, p))
	b.search("arg_0 +int 61")
	assert.Equal(t, []string{"ARG_0 +Int 61"}, b.texts("#details .matched mark"))
	assert.Equal(t, []string{"output"}, b.texts("#details .matched .name"))
	b.keep("search")
	b.search("evm.sload")
	assert.Contains(t, b.texts("#details .matched .name"), "rule")
	b.search("node 61")
	assert.Equal(t, []string{"61"}, b.all(".card.selected", "dataset.id"))
	b.search("Outcome 2")
	assert.Equal(t, p.Graph.Predecessors()[p.Target][1], b.selected())
	b.search("node 9999")
	assert.Equal(t, []string{"no match"}, b.texts("#matches"))
}

func TestBrowserArrowKeysAlwaysWork(t *testing.T) {
	b := open(t, pageOf(t, synth.Tree(100)))
	moves := func(after string) {
		b.run(`select(graphs[0].nodes[0])`)
		b.do(chromedp.KeyEvent(kb.ArrowDown))
		assert.EqualValues(t, 3, b.selected(), after)
		assert.Equal(t, "solid", eval[string](b, `getComputedStyle(document.activeElement, '::after').borderTopStyle`), "the graph shows its focus, after "+after)
	}
	moves("opening")
	for _, title := range []string{"Zoom in", "Show the whole graph", "Fold every branch point", "Unfold everything"} {
		b.click(`[title="` + title + `"]`)
		moves(title)
	}
	b.click("button.outcomes")
	b.click("#sheet h2 button")
	moves("the outcomes")
	b.search("terminal")
	moves("a search")
	b.do(chromedp.KeyEvent(kb.Tab))
	assert.Equal(t, "solid", eval[string](b, `getComputedStyle(document.activeElement).outlineStyle`))
}

// leastContrast draws the graphs again, and returns the lowest contrast ratio between an id and the box under it.
const leastContrast = `(() => {
	const luminance = rgb => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * (rgb[i] / 255) ** 2.2, 0.05);
	const ratios = [], prototype = CanvasRenderingContext2D.prototype, {fillText} = prototype;
	prototype.fillText = function (text, x, y) {
		if (x < 0 || y < 0 || x >= this.canvas.width || y >= this.canvas.height) return;
		const under = luminance(this.getImageData(x, y, 1, 1).data), ink = luminance(this.fillStyle.match(/\w\w/g).map(hex => parseInt(hex, 16)));
		ratios.push(parseFloat(this.font.match(/[\d.]+px/)) < 11 ? 0 : Math.max(under, ink) / Math.min(under, ink));
	};
	graphs.forEach(graph => graph.draw());
	prototype.fillText = fillText;
	graphs.forEach(graph => graph.draw());
	return ratios.length ? Math.min(...ratios) : -1;
})()`

func TestBrowserIsReadableWhenNarrowAndDark(t *testing.T) {
	_, _, page := largePair(t)
	b := open(t, page)
	for _, scheme := range []string{"light", "dark"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		require.NoError(t, err)
		b.do(chromedp.EmulateViewport(900, 700), chromedp.Navigate(b.url+"?"+scheme))
		assert.Greater(t, eval[float64](b, leastContrast), 4.5, scheme)
		assert.Equal(t, []string{"true", "true"}, b.all(".toolbar", "scrollWidth <= e.clientWidth && e.querySelector('.facts').scrollWidth <= e.querySelector('.facts').clientWidth"))
		assert.Greater(t, eval[float64](b, `Math.min(...[...document.querySelectorAll('.card b')].map(id => id.getBoundingClientRect().height))`), 9.0)
		assert.Equal(t, 900, eval[int](b, `document.documentElement.scrollWidth`))
		b.keep(scheme)
	}
}

func TestBrowserGoesFromTheIndexToAProofAndBack(t *testing.T) {
	dir, p := t.TempDir(), synth.Tree(2)
	p.ID = awkward
	rows, err := gate.List(t.Context(), proof.SelectLoaded(p))
	require.NoError(t, err)
	var index, page bytes.Buffer
	require.NoError(t, view.Index(&index, "out/proofs", []view.IndexEntry{
		{Row: rows[0], Link: "p.html"}, {Row: gate.Row{ID: "begun:1", Latest: true, States: []gate.State{gate.Unsaved}}},
	}))
	require.NoError(t, view.Page(&page, p, view.Options{Index: "index.html"}))
	testenv.Write(t, filepath.Join(dir, "index.html"), index.String())
	testenv.Write(t, filepath.Join(dir, "p.html"), page.String())
	b := openFile(t, filepath.Join(dir, "index.html"))
	assert.Equal(t, []string{"PASSED", "UNSAVED"}, b.texts("tbody .pill"))
	assert.Equal(t, []string{term.Printable(awkward)}, b.all("tbody a", "textContent"))
	b.do(chromedp.Navigate(b.all("tbody a", "href")[0]))
	assert.NotEmpty(t, b.cards())
	assert.Equal(t, []string{b.url}, b.all("header a", "href"))
}
