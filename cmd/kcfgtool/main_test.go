package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// outcome is what one run of the command left behind.
type outcome struct {
	code           exitCode
	stdout, stderr string
}

// kcfgtool runs the command in this process.
func kcfgtool(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func TestVersion(t *testing.T) {
	assert.Regexp(t, `^kcfgtool version \S+\n$`, kcfgtool(t, "--version").stdout)
}
