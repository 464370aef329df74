package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	terminal "golang.org/x/term"
)

// forEach runs work on each path, on all cores, and hands the results to report
// in the order of the paths. After an interrupt it starts no more work, reports
// what was started, and returns the context's error.
func forEach[T any](cmd *cobra.Command, paths []string, work func(path string) T, report func(T)) error {
	ctx, bar := cmd.Context(), newProgressBar(cmd.ErrOrStderr(), len(paths))
	defer bar.erase()
	results, finished := make([]*T, len(paths)), make(chan int)
	ready := make([]bool, len(paths))
	for started, done, reported := 0, 0, 0; ; done++ {
		for ; started < len(paths) && started-done < runtime.GOMAXPROCS(0) && ctx.Err() == nil; started++ {
			go func(i int) {
				result := work(paths[i])
				results[i] = &result
				finished <- i
			}(started)
		}
		if done == started {
			return ctx.Err()
		}
		bar.draw(done)
		ready[<-finished] = true
		bar.erase()
		for ; reported < started && ready[reported]; reported++ {
			report(*results[reported])
			results[reported] = nil
		}
	}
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
	fmt.Fprintf(b.out, "\r[%-*s] %d/%d proofs", width, strings.Repeat("=", width*done/b.total), done, b.total)
}

func (b progressBar) erase() { fmt.Fprint(b.out, "\r\x1b[K") }
