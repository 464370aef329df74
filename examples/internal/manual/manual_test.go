package manual

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

// Each example's tests run its own commands, and CI runs the targets.
func TestSomethingRunsEveryCommand(t *testing.T) {
	ci := testenv.Read(t, testenv.Root(".ci", "run"))
	for _, words := range Commands(t, "") {
		if words[0] == "make" {
			assert.Contains(t, ci, "step "+words[1]+"\n")
		} else {
			assert.Regexp(t, `^(go run ./examples/(workloads|bugs)|go -C examples/thirdparty run \.|kcfgtool) `, strings.Join(words, " "))
		}
	}
}
