package server

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sockets(t *testing.T) (open []string) {
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	require.NoError(t, err)
	require.NotEmpty(t, descriptors)
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") {
			open = append(open, target)
		}
	}
	return open
}

func TestServeOpensNoSocket(t *testing.T) {
	inherited := sockets(t)
	connect(t, Options{}).askedBy(1, object{})
	assert.Equal(t, inherited, sockets(t))
}
