//go:build mutation

package mutation_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kcfgtool/kcfgtool/internal/testenv"
)

// mutated names the code that makes results.
var mutated = []string{"minimize/*.go", "pushdown/*.go", "internal/lifting/*.go", "kcfg/merge_write.go", "term/antiunify.go"}

// writeOverlay writes the copies that hold all mutants, and returns the file for -overlay.
func writeOverlay(t *testing.T) string {
	dir, replace := t.TempDir(), map[string]string{}
	add := func(path, text string) {
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		testenv.Write(t, replace[path], text)
	}
	var mutants []string
	for _, pattern := range mutated {
		paths, err := filepath.Glob(testenv.Root(pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			if !strings.HasSuffix(path, "_test.go") {
				f := &file{name: filepath.Join(filepath.Dir(pattern), filepath.Base(path)), text: testenv.Read(t, path), mutants: &mutants}
				add(path, f.rewrite(t))
			}
		}
	}
	add(testenv.Root("internal", "mutation", "list.go"), fmt.Sprintf("package mutation\nfunc init() { Mutants = %#v }\n", mutants))
	text, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	testenv.Write(t, filepath.Join(dir, "overlay.json"), string(text))
	return filepath.Join(dir, "overlay.json")
}

// file only inserts text into a source, so its lines keep their numbers.
type file struct {
	name, text string
	mutants    *[]string
	positions  *token.FileSet
	insertions []insertion
}

type insertion struct {
	at   token.Pos
	text string
}

func (f *file) rewrite(t *testing.T) string {
	f.positions = token.NewFileSet()
	tree, err := parser.ParseFile(f.positions, f.name, f.text, parser.SkipObjectResolution)
	require.NoError(t, err)
	for _, declaration := range tree.Decls {
		if _, ok := declaration.(*ast.FuncDecl); ok {
			ast.Inspect(declaration, f.visit)
		}
	}
	if f.insertions == nil {
		return f.text
	}
	f.insertions = append(f.insertions, insertion{tree.Name.End(), `; import "github.com/kcfgtool/kcfgtool/internal/mutation"`})
	// Outer forms came first, and only parentheses close at the same place as another form.
	slices.SortStableFunc(f.insertions, func(a, b insertion) int {
		return cmp.Or(cmp.Compare(a.at, b.at), strings.Count(b.text, ")")-strings.Count(a.text, ")"))
	})
	var out strings.Builder
	done := 0
	for _, in := range f.insertions {
		at := f.positions.Position(in.at).Offset
		out.WriteString(f.text[done:at] + in.text)
		done = at
	}
	return out.String() + f.text[done:]
}

func (f *file) wrap(node ast.Node, before, after string, effects ...string) {
	f.insertions = append(f.insertions, insertion{node.Pos(), fmt.Sprintf(before, len(*f.mutants))}, insertion{node.End(), after})
	start := f.positions.Position(node.Pos())
	code, _, _ := strings.Cut(f.text[start.Offset:f.positions.Position(node.End()).Offset], "\n")
	for _, effect := range effects {
		*f.mutants = append(*f.mutants, fmt.Sprintf("%v: %s %s", start, effect, code))
	}
}

func (f *file) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IfStmt:
		f.condition(n.Cond)
	case *ast.SwitchStmt:
		for _, clause := range n.Body.List {
			for _, test := range clause.(*ast.CaseClause).List {
				if n.Tag == nil {
					f.condition(test)
				}
			}
		}
	case *ast.ReturnStmt:
		for _, result := range n.Results {
			if b, ok := result.(*ast.BinaryExpr); ok && b.Op.Precedence() <= token.EQL.Precedence() {
				f.condition(b)
			}
		}
	case *ast.BlockStmt:
		f.statements(n.List)
	case *ast.CaseClause:
		f.statements(n.Body)
	case *ast.BinaryExpr:
		if _, isField := n.Y.(*ast.SelectorExpr); n.Op == token.ADD && isField {
			f.part(n.Y)
		}
	case *ast.CallExpr:
		if name := types.ExprString(n.Fun); name == "slices.Concat" || name == "append" && n.Ellipsis.IsValid() {
			for _, arg := range n.Args {
				f.part(arg)
			}
		}
	}
	return true
}

func (f *file) part(e ast.Expr) { f.wrap(e, "mutation.Part(%d, ", ")", "without") }

func (f *file) condition(e ast.Expr) {
	if b, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && (b.Op == token.LAND || b.Op == token.LOR) {
		f.condition(b.X)
		f.condition(b.Y)
		return
	}
	f.wrap(e, "mutation.Test(%d, ", ")", "always", "never")
}

func (f *file) statements(list []ast.Stmt) {
	for _, statement := range list {
		isEffect := false
		switch s := statement.(type) {
		case *ast.ExprStmt:
			isEffect = !strings.HasPrefix(types.ExprString(s.X), "panic(")
		case *ast.AssignStmt:
			isEffect = s.Tok != token.DEFINE
		}
		if isEffect {
			f.wrap(statement, "if mutation.Keep(%d) { ", " }", "skip")
		}
	}
}
