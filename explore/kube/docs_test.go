package kube_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

func TestTheManualQuotesTheExamples(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, "//", "")), " ") }
	for page, source := range map[string]string{"explorer.md": "example_test.go", "apiserver.md": "standin/example_test.go"} {
		manual, examples := testenv.Files(t, testenv.Root("docs", page))["."], testenv.Files(t, source)["."]
		blocks := regexp.MustCompile("(?s)```(?:go|text)\n(.*?)```").FindAllStringSubmatch(manual, -1)
		require.NotEmpty(t, blocks)
		for _, block := range blocks {
			assert.Contains(t, words(examples), words(block[1]))
		}
	}
}
