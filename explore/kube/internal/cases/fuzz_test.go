package cases

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
)

const strictVariable = "CASES_ALLOW_NOTHING"

func FuzzCreatesTwice(f *testing.F) {
	allowed := []explore.Problem{explore.Violation, explore.OrderSensitive}
	if os.Getenv(strictVariable) != "" {
		allowed = nil
	}
	kube.Fuzz(f, withWidgets(createsTwice()), allowed...)
}

func TestAnInputOfTheFuzzerFailsWithAShrunkSchedule(t *testing.T) {
	target := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^FuzzCreatesTwice$", "-test.failfast")
	target.Env = append(os.Environ(), strictVariable+"=1")
	out, err := target.CombinedOutput()
	assert.Error(t, err)
	assert.Regexp(t, `violation: one child: there are two\s+1\. start.*\s+2\. a default/`, string(out))
}
