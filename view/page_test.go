package view_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
	"github.com/kcfgtool/kcfgtool/view"
)

func pageOf(t testing.TB, p *proof.Proof) string {
	var page bytes.Buffer
	require.NoError(t, view.Page(&page, p, view.Options{}))
	return page.String()
}

// caseTable returns the rows of the table that the page has for a merged node.
func caseTable(t *testing.T, p *proof.Proof) (rows []string) {
	var data struct {
		Texts  []string
		Values []any
		Proofs []struct {
			Nodes []struct {
				Arrows []struct {
					Cases []struct {
						Condition []int
						Cells     []struct{ Value int }
					}
				}
			}
		}
	}
	text := regexp.MustCompile(`application/json">(.*)</script>`).FindStringSubmatch(pageOf(t, p))[1]
	require.NoError(t, json.Unmarshal([]byte(text), &data))
	for _, c := range data.Proofs[0].Nodes[0].Arrows[0].Cases {
		row := data.Texts[c.Condition[0]]
		for _, cell := range c.Cells {
			row += " | " + data.Texts[int(data.Values[cell.Value].(float64))]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestTableOfCases(t *testing.T) {
	assert.Equal(t, []string{"X <Int 0 | 1", "X ==Int 0 | 2", "X >Int 0 | 3"}, caseTable(t, merged(t, "merge_three_way")))
	assert.Equal(t, []string{"X <=Int 0 | 1", "X >=Int 0 | 2"}, caseTable(t, merged(t, "merge_overlap")))
	assert.Equal(t, []string{"X <Int 0 | 1", "X >=Int 0 | 2"}, caseTable(t, load(t, testenv.Case("merged_by_pyk"))))
}

func TestPageHasOnlyItsOwnMarkup(t *testing.T) {
	page := pageOf(t, awkwardProof())
	assert.Equal(t, 2, strings.Count(page, "</script>"))
	assert.NotRegexp(t, `<img|<!--|https?:|url\(|@import|%!`, page)
	assert.Equal(t, page, pageOf(t, awkwardProof()))
}

func TestPageOfAHugeSharedTermIsBounded(t *testing.T) {
	huge := term.Int(1)
	for range 100 {
		huge = term.Apply("f", huge, huge)
	}
	assert.Less(t, len(pageOf(t, chainOf(state(cell("k", huge)), state(cell("k", term.Int(1)))))), 2<<20)
}

func TestPageOfTheLargestRealProofIsSmall(t *testing.T) {
	assert.Less(t, len(pageOf(t, load(t, largestRealProof(t)))), 3_000_000)
}
