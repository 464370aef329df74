// Package manual gives tests the commands that the explorer's pages of the manual show.
package manual

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

// Commands returns the arguments of each line of shell that begins with the prefix. There must be one.
func Commands(t *testing.T, prefix string) (commands [][]string) {
	t.Helper()
	for _, page := range []string{"explorer.md", "apiserver.md", "simulation.md"} {
		text := testenv.Read(t, testenv.Root("docs", page))
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, -1) {
			for line := range strings.Lines(block[1]) {
				if args, found := strings.CutPrefix(line, prefix); found {
					commands = append(commands, strings.Fields(args))
				}
			}
		}
	}
	require.NotEmpty(t, commands, "the manual shows no %q", prefix)
	return commands
}
