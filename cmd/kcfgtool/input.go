package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
)

// inputFlags are the flags of every command that reads proofs.
type inputFlags struct {
	cmd         *cobra.Command
	match       string
	definition  string
	assumeTotal []string
	definitions kdef.Cache
}

func addInputFlags(cmd *cobra.Command) *inputFlags {
	in := &inputFlags{cmd: cmd}
	cmd.Flags().StringVar(&in.match, "match", "", "in a folder, take the latest version of each test whose name matches `PATTERN`, as in Kontrol")
	cmd.Flags().StringVar(&in.definition, "definition", "", "K definition: a compiled.json `FILE` or its directory (default: Kontrol's or KMIR's, if there)")
	return in
}

func (in *inputFlags) addAssumeTotalFlag() {
	in.cmd.Flags().StringArrayVar(&in.assumeTotal, "assume-total", nil, "take `LABEL` as defined on all arguments (may be repeated)")
}

// resolve returns what a PROOF argument names.
func (in *inputFlags) resolve(path string) (*proof.Selection, error) {
	pattern := in.match
	if in.cmd.Flags().Changed("match") {
		pattern = cmp.Or(pattern, ".")
	}
	found, err := proof.Select(path, pattern)
	if err == nil {
		found.Inputs.Add(in.definitionPath(path))
	}
	return found, err
}

// resolveOne is resolve for a command that takes a single proof.
func (in *inputFlags) resolveOne(path string) (*proof.Selection, error) {
	found, err := in.resolve(path)
	if err == nil && len(found.Paths) != 1 {
		err = fmt.Errorf("%s: %d proofs are selected, and %s takes one: name its directory, or narrow with --match", path, len(found.Paths), in.cmd.Name())
	}
	return found, err
}

// definitionPath returns the definition for a PROOF argument, or "" if there is none.
func (in *inputFlags) definitionPath(path string) string {
	const compiled = "compiled.json"
	if in.cmd.Flags().Changed("definition") {
		if info, err := os.Stat(in.definition); err == nil && info.IsDir() {
			return filepath.Join(in.definition, compiled)
		}
		return in.definition
	}
	var candidates []string
	if proof.IsDir(path) {
		// KMIR compiles a definition for each proof.
		candidates, path = []string{filepath.Join(path, "haskell", compiled)}, filepath.Join(path, "..")
	}
	if folder, _ := filepath.Abs(path); filepath.Base(folder) == "proofs" {
		candidates = append(candidates, filepath.Join(path, "..", "kompiled", compiled))
	}
	for _, candidate := range append(candidates, filepath.Join("out", "kompiled", compiled)) {
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
	}
	return ""
}

// loadDefinition returns nil, which is a valid definition, if there is none.
func (in *inputFlags) loadDefinition(path string) (*kdef.Definition, error) {
	definition, err := in.definitions.Load(in.definitionPath(path))
	return definition.AssumeTotal(in.assumeTotal...), err
}
