//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type usage struct {
	wall, cpu time.Duration
	// peak is the largest resident set of a whole process, in bytes.
	peak   int64
	output string
}

func (u usage) quicker(other usage) usage {
	if cmp.Or(u.cpu, other.cpu) < other.cpu {
		return u
	}
	return other
}

func (u usage) number(pattern string) (n int64) {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(u.output); match != nil {
		n, _ = strconv.ParseInt(match[1], 10, 64)
	}
	return n
}

// measure runs commands in turn, and keeps the output of the last.
func measure(dir string, commands ...string) (u usage, err error) {
	start := time.Now()
	for _, command := range commands {
		words := strings.Fields(command)
		cmd := exec.Command(words[0], words[1:]...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = dir, &stderr
		output, err := cmd.Output()
		if err != nil {
			return u, fmt.Errorf("%s: %w\n%s%s", command, err, output, &stderr)
		}
		u.output = string(output)
		u.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		u.peak = max(u.peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
	}
	u.wall = time.Since(start)
	return u, nil
}
