package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/proof"
)

// inputFlags are the flags of every command that reads proofs.
type inputFlags struct {
	cmd        *cobra.Command
	match      string
	definition string
}

func addInputFlags(cmd *cobra.Command) *inputFlags {
	in := &inputFlags{cmd: cmd}
	cmd.Flags().StringVar(&in.match, "match", "", "in a folder, take the latest version of each test whose name matches `REGEXP`")
	cmd.Flags().StringVar(&in.definition, "definition", "", "K definition: a compiled.json `FILE` or its directory (default: Kontrol's out/kompiled, if there)")
	return in
}

// selection is what a PROOF argument names.
type selection struct {
	paths            []string
	isFile, isFolder bool
}

func (in *inputFlags) resolve(path string) (selection, error) {
	info, err := os.Stat(path)
	if err != nil {
		return selection{}, err
	}
	matching := in.cmd.Flags().Changed("match")
	if !isFolder(path) {
		if matching {
			return selection{}, fmt.Errorf("--match picks from a folder of proofs, but %s is one proof", path)
		}
		return selection{paths: []string{path}, isFile: !info.IsDir()}, nil
	}
	dirs, err := proof.List(path)
	if err != nil {
		return selection{}, err
	}
	if len(dirs) == 0 {
		return selection{}, fmt.Errorf("%s: neither it nor any directory in it has a proof.json", path)
	}
	if matching {
		if dirs = proof.Latest(dirs, namePattern(in.match)); len(dirs) == 0 {
			return selection{}, fmt.Errorf("%s: no proof matches %q", path, in.match)
		}
	}
	return selection{paths: dirs, isFolder: true}, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && !proof.IsDir(path)
}

// namePattern also matches the text as it stands, since a pasted test name has
// parentheses and brackets.
func namePattern(text string) *regexp.Regexp {
	literal := regexp.QuoteMeta(string([]rune(text)))
	if _, err := regexp.Compile(text); err == nil {
		if either, err := regexp.Compile(literal + "|" + text); err == nil {
			return either
		}
	}
	return regexp.MustCompile(literal)
}

// resolveOne is resolve for a command that takes a single proof.
func (in *inputFlags) resolveOne(path string) (string, error) {
	found, err := in.resolve(path)
	if err != nil {
		return "", err
	}
	if len(found.paths) > 1 {
		return "", fmt.Errorf("%s: %d proofs are selected, and %s takes one: name its directory, or narrow with --match", path, len(found.paths), in.cmd.Name())
	}
	return found.paths[0], nil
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
	if proof.IsDir(path) {
		path = filepath.Join(path, "..")
	}
	candidates := []string{filepath.Join("out", "kompiled", compiled)}
	if folder, _ := filepath.Abs(path); filepath.Base(folder) == "proofs" {
		candidates = []string{filepath.Join(path, "..", "kompiled", compiled), candidates[0]}
	}
	for _, candidate := range candidates {
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
	}
	return ""
}

// loadDefinition returns nil, which is a valid definition, if there is none.
func (in *inputFlags) loadDefinition(path string) (*kdef.Definition, error) {
	if file := in.definitionPath(path); file != "" {
		return kdef.Load(file)
	}
	return nil, nil
}
