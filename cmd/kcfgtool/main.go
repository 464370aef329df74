// Command kcfgtool shrinks K proofs, and proves that they still mean the same.
package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by the linker for a release.
var version string

// headroom is never touched, so it takes no memory. It spares small runs the
// collections of a heap that grows from nothing, and large ones do not notice it.
var headroom []byte //nolint:unused // only the collector reads it

func main() {
	headroom = make([]byte, 32<<20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(int(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) exitCode {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && cmd == root { // cobra suggests a command on several lines
		err = errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	printError(stderr, err)
	return exitCodeOf(err)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kcfgtool",
		Short: "Shrink K proofs, and prove that they still mean the same",
		Long: `kcfgtool shrinks K proofs, and proves that they still mean the same.

PROOF is a proof directory, a folder of them (such as Kontrol's out/proofs), or
one KCFG JSON file.

Exit codes: 0 done or proved, 1 a fault was found, 2 bad input or usage,
3 undecided.`,
		Example: `  kcfgtool pushdown out/proofs -o small
  kcfgtool verify out/proofs small`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		newMinimizeCommand(), newPushdownCommand(), newExpandCommand(), newVerifyCommand(), newCheckCommand(),
		newExplainCommand(), newGateCommand(), newDiffCommand(),
		newListCommand(), newShowCommand(), newDotCommand(), newViewCommand(), newRulesCommand(), newServeCommand(),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "unknown")
	}
	return cmp.Or(version, "unknown")
}
