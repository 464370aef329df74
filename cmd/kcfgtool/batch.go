package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	terminal "golang.org/x/term"

	"github.com/kcfgtool/kcfgtool/internal/parallel"
)

// forEach is parallel.Each with a progress bar.
func forEach[T any](cmd *cobra.Command, paths []string, work func(path string) T, report func(T)) error {
	return withProgress(cmd, len(paths), report, func(report func(T)) error {
		return parallel.Each(cmd.Context(), paths, work, report)
	})
}

// withProgress counts the reports that run makes, and keeps the bar out of their way.
func withProgress[T any](cmd *cobra.Command, total int, report func(T), run func(report func(T)) error) error {
	bar, done := newProgressBar(cmd.ErrOrStderr(), total), 0
	defer bar.erase()
	bar.draw(done)
	return run(func(result T) {
		bar.erase()
		report(result)
		if done++; done < total {
			bar.draw(done)
		}
	})
}

// progressBar shows how many proofs of a folder are done, on a terminal only.
type progressBar struct {
	out   io.Writer
	total int
}

func newProgressBar(stderr io.Writer, total int) progressBar {
	file, isFile := stderr.(*os.File)
	if !isFile || total < 2 || os.Getenv("TERM") == "dumb" || !terminal.IsTerminal(int(file.Fd())) {
		stderr = io.Discard
	}
	return progressBar{stderr, total}
}

func (b progressBar) draw(done int) {
	const width = 20
	fmt.Fprintf(b.out, "\r[%-*s] %d/%d proofs", width, strings.Repeat("=", width*done/max(b.total, 1)), done, b.total)
}

func (b progressBar) erase() { fmt.Fprint(b.out, "\r\x1b[K") }
