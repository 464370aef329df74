//go:build browser

package view_test

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/kcfg"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/pushdown"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/view"
)

// tab is a Chromium that shows one page. The test fails if the page throws an
// error, or asks for anything outside its directory.
type tab struct {
	t   testing.TB
	ctx context.Context
	url string
}

func open(t testing.TB, page string) tab {
	path := filepath.Join(t.TempDir(), "page.html")
	testenv.Write(t, path, page)
	return openFile(t, path)
}

func openFile(t testing.TB, path string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(cmp.Or(os.Getenv("KCFG_CHROMIUM"), "chromium")))
	for _, name := range []string{"disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(name, true))
	}
	options = append(options, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopTimer := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := tab{t, ctx, "file://" + path}
	var mu sync.Mutex
	var faults []string
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopTimer()
		mu.Lock()
		defer mu.Unlock()
		assert.Empty(t, faults)
	})
	b.do(chromedp.EmulateViewport(1440, 900))
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, e.ExceptionDetails.Exception.Description)
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "file://"+filepath.Dir(path)) {
				faults = append(faults, "request for "+e.Request.URL)
			}
		}
	}))
	b.do(chromedp.Navigate(b.url))
	return b
}

// do runs the steps, and waits until the page has drawn their result.
func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
	eval[bool](b, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`)
}

func eval[T any](b tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, script)
	return value
}

func (b tab) all(selector, property string) []string {
	quoted, _ := json.Marshal(selector)
	return eval[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%s)].map(e => String(e.%s))`, quoted, property))
}

func (b tab) texts(selector string) []string { return b.all(selector, "innerText") }

func (b tab) cards() []string { return b.all(".card", "dataset.id") }

type box struct{ X, Y, Width float64 }

func (b tab) box(selector string) box {
	quoted, _ := json.Marshal(selector)
	var found box
	require.NoError(b.t, json.Unmarshal([]byte(eval[string](b, fmt.Sprintf(`JSON.stringify(document.querySelector(%s).getBoundingClientRect())`, quoted))), &found))
	return found
}

func (b tab) click(selector string) {
	at := b.box(selector)
	b.do(chromedp.MouseClickXY(at.X+at.Width/2, at.Y+6))
}

func (b tab) search(query string) {
	b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector('#search').select()`), chromedp.Focus("#search"), chromedp.KeyEvent(query))
}

func (b tab) screenshot(path string) {
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(path, picture, 0o644))
}

func card(id int) string { return fmt.Sprintf(`.card[data-id="%d"]`, id) }

func TestBrowserShowsCellsAndChanges(t *testing.T) {
	b := open(t, pageOf(t, load(t, testenv.Case("merge_basic"))))
	assert.ElementsMatch(t, []string{"1", "2", "3", "4", "5", "6"}, b.cards())
	assert.Equal(t, []string{"X <Int 0", "X >=Int 0"}, append(b.texts(card(3)+" .label.before"), b.texts(card(4)+" .label.before")...))

	b.click(card(6))
	assert.Contains(t, b.texts("#details h2")[0], "Node 6")
	assert.Equal(t, []string{"pc\n0\n9", "y\n0\n2"}, b.texts("#details .change"))
	assert.Equal(t, []string{"run", "9", "X", "2"}, b.texts("#details .cells code"))

	b.do(chromedp.KeyEvent(kb.ArrowUp))
	assert.Contains(t, b.texts("#details h2")[0], "Node 4")
}

func TestBrowserPansZoomsFoldsAndSearches(t *testing.T) {
	b := open(t, pageOf(t, load(t, testenv.Case("merge_basic"))))
	start := b.box(card(1))
	b.do(chromedp.DragAndDropXY(30, 300, 90, 340))
	assert.Equal(t, box{start.X + 60, start.Y + 40, start.Width}, b.box(card(1)))
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, 400, 300, func(p *input.DispatchMouseEventParams) {
		p.DeltaX, p.DeltaY = 1, 200
	}))
	assert.Less(t, b.box(card(1)).Width, start.Width)

	b.click(card(3) + " .fold")
	assert.ElementsMatch(t, []string{"1", "2", "3", "4", "6"}, b.cards())
	b.search("terminal")
	assert.Equal(t, []string{"1 of 2"}, b.texts("#matches"))
	assert.Equal(t, []string{"5"}, b.all(".card.selected", "dataset.id"), "a match is unfolded")
	b.do(chromedp.KeyEvent("\r"))
	assert.Equal(t, []string{"6"}, b.all(".card.selected", "dataset.id"))
	b.search("x >=int 0")
	assert.ElementsMatch(t, []string{"4", "6"}, b.all(".card.matches", "dataset.id"))
	b.search("nowhere")
	assert.Equal(t, []string{"no match"}, b.texts("#matches"))
}

func TestBrowserComparesTwoProofs(t *testing.T) {
	verdict := view.Verdict{Word: "refuted", Report: []string{"node 9: <b>why</b>"}}
	b := open(t, comparison(t, load(t, testenv.Case("merge_three_way")), merged(t, "merge_three_way"), verdict))
	assert.Less(t, b.box(".graph:first-child .card").X, b.box(".graph:last-child").X)
	b.click(".graph:first-child " + card(1))
	assert.Empty(t, b.texts("table.cases"))
	b.click(".card.merged")
	assert.Regexp(t, `^\[X <Int 0\s+node 6\s+1\s+\d+ X ==Int 0\s+node 7\s+2\s+\d+ X >Int 0\s+node 8\s+3\s+\d+\]$`, fmt.Sprint(b.texts("table.cases tbody tr")))
	assert.Equal(t, []string{"Refuted: not equivalent"}, b.texts("#verdict"))
	b.click("#verdict")
	assert.Equal(t, verdict.Report, b.texts("#sheet pre"))
}

func TestBrowserShowsUsersTextAsItIs(t *testing.T) {
	b, want := open(t, pageOf(t, awkwardProof())), term.Printable(awkward)
	b.click(card(3))
	assert.Equal(t, []string{want, want}, b.all("title, h1", "textContent"))
	assert.Contains(t, b.texts("#details .cells code"), want)
	assert.Empty(t, b.texts("img"))
}

func TestBrowserOpensDeeplyNestedCells(t *testing.T) {
	deep := term.Int(1)
	for range term.MaxDepth - 2 {
		deep = cell("c", deep)
	}
	b := open(t, pageOf(t, chainOf(state(deep))))
	assert.NotEmpty(t, b.texts("#details .cells summary"))
}

func TestBrowserOpensAGraphWithNoNodes(t *testing.T) {
	b := open(t, pageOf(t, proof.FromGraph(kcfg.New())))
	b.click(`[title="Show the whole graph"]`)
	assert.Equal(t, []string{"0 nodes · 0 edges · 0 branches"}, b.texts(".facts"))
}

// overlaps counts the neighbours in a row that are closer than a card is wide.
const overlaps = `graphs[0].rows.flatMap(row => row.filter((node, i) => i && node.x - row[i - 1].x < CARD.width)).length`

func TestBrowserCopesWith5000Nodes(t *testing.T) {
	var states []term.CTerm
	for i := 1; i <= 5001; i++ {
		states = append(states, state(cell("k", term.Apply(fmt.Sprintf("at%dx", i)))))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for name, p := range map[string]*proof.Proof{
		"chain": chainOf(states...),
		"comb":  splitting(5001, func(leaves int) int { return leaves - 1 }),
		"bush":  splitting(5001, random.IntN),
	} {
		t.Run(name, func(t *testing.T) {
			b := open(t, pageOf(t, p))
			assert.Greater(t, eval[float64](b, `graphs[0].camera.zoom`), 0.15, "the page opens close enough to read ids")
			b.click(`[title="Unfold everything"]`)
			assert.Equal(t, 5001, eval[int](b, `graphs[0].rows.flat().length`))
			assert.Zero(t, eval[int](b, overlaps))
			b.click(`[title="Fold every branch point"]`)
			b.search("at4999x")
			assert.Equal(t, []string{"4999"}, b.all(".card.selected", "dataset.id"))
			b.click(`[title="Unfold everything"]`)
			b.click(`[title="Show the whole graph"]`)
			b.search("2500")
			assert.Contains(t, b.cards(), "2500")
			assert.Less(t, len(b.cards()), 200, "only the nodes in sight are elements")
		})
	}
}

func TestBrowserOpensTheLargestRealProof(t *testing.T) {
	b := open(t, pageOf(t, load(t, largestRealProof(t))))
	assert.Zero(t, eval[int](b, overlaps))
	b.search("pending")
	assert.Equal(t, []string{"1 of 52"}, b.texts("#matches"))
	b.click("button.outcomes")
	assert.Len(t, b.texts("table.outcomes thead th"), 1+52)
}

func TestBrowserShowsAnExploration(t *testing.T) {
	path := filepath.Join(t.TempDir(), "race.json")
	out, err := exec.CommandContext(t.Context(), "go", "run", testenv.Root("examples", "workloads"), "-w", "race", "-n", "3", "-o", path).CombinedOutput()
	require.NoError(t, err, "%s", out)
	b := open(t, pageOf(t, load(t, path)))
	const field = "objects › ConfigMap › default/shared › data › winner"
	b.click("button.outcomes")
	assert.Equal(t, []string{field}, b.texts("table.outcomes tbody th"))
	assert.ElementsMatch(t, []string{`"c0"`, `"c1"`, `"c2"`}, b.texts("table.outcomes td"))

	assert.Equal(t, []string{"complete"}, b.texts(".coverage"))

	b.click("table.outcomes .link")
	assert.NotEmpty(t, b.texts(".schedule li"))
	assert.Equal(t, b.texts(".schedule li"), b.litSteps())
	b.do(chromedp.KeyEvent(kb.ArrowUp))
	assert.Regexp(t, field+`\n"c\d"\n"c\d"`, strings.Join(b.texts("#details .change"), "\n"), "the last write to the field")
}

var picture = flag.String("picture", "", "save a screenshot of the demo's page in this file")

func TestBrowserDrawsTheDemo(t *testing.T) {
	before := load(t, testenv.Root("testdata", "kcfg", "demo"))
	result, err := pushdown.Run(t.Context(), before, pushdown.Options{})
	require.NoError(t, err)
	b := open(t, comparison(t, before, result.Proof, view.Verdict{Word: result.Verification.Verdict.String()}))
	assert.Equal(t, []string{"Proved equivalent"}, b.texts("#verdict"))
	assert.Len(t, b.texts(".graph:last-child .card"), result.After.Nodes)
	assert.Contains(t, b.texts("table.cases thead small"), "output", "a variable's column says where it stands")
	if *picture != "" {
		b.screenshot(*picture)
	}
}

// BenchmarkPage times a page from navigation until it is drawn, and the slowest
// frame: the one with the whole graph in sight.
func BenchmarkPage(b *testing.B) {
	for name, p := range map[string]*proof.Proof{
		"largest": load(b, largestRealProof(b)),
		"5000":    splitting(5001, rand.New(rand.NewPCG(1, 2)).IntN),
	} {
		b.Run(name, func(b *testing.B) {
			browser := open(b, pageOf(b, p))
			for b.Loop() {
				browser.do(chromedp.Navigate(browser.url))
			}
			b.ReportMetric(eval[float64](browser, `(async () => {
				graphs[0].foldAll(false);
				const start = performance.now();
				for (let i = 0; i < 20; i++) { graphs[0].fit(0); await new Promise(requestAnimationFrame); }
				return (performance.now() - start) / 20;
			})()`), "ms/frame")
		})
	}
}
