package summary

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/kdef"
	"github.com/kcfgtool/kcfgtool/term"
)

var (
	// operator matches K's own labels that no language is likely to overload.
	operator = regexp.MustCompile(`^(_[^_]+(Int|Bool|K)_|notBool_|~Int_|ite|_\|->_|(List|Set)Item|\.(Map|Set|List)|_\+Bytes__BYTES.*)$`)
	cellName = regexp.MustCompile(`^<[a-zA-Z][a-zA-Z0-9-]*>$`)
	sortName = regexp.MustCompile(`^#?[A-Z][a-zA-Z0-9]*(\{[\w, ]+\})?$`)
)

// overloaded gives, for the operators that several sorts share, the operands that tell which.
var overloaded = map[string][]int{
	"_Map_": {0, 1}, "_Set_": {0, 1}, "_List_": {0, 1}, "Map:lookup": {0}, "Map:update": {0}, "List:get": {0}, "Set:in": {1},
}

// syntax chooses how to write each label so that K reads it back: in its own syntax
// where nothing else is written so, and otherwise quoted, as `label`(…).
type syntax struct {
	definition *kdef.Definition
	// write returns a term that a term.Printer with this syntax prints as K source.
	write func(*term.Term) *term.Term
	// terminals holds the words that K does not read as variables.
	terminals map[string]bool
	// modules holds those of K's own that the terms written so far need.
	modules map[string]bool

	shapes map[string]int
	quoted map[string]int // the arity of each quoted label
}

func newSyntax(definition *kdef.Definition) *syntax {
	s := &syntax{
		definition: definition,
		terminals:  map[string]bool{}, modules: map[string]bool{}, shapes: map[string]int{}, quoted: map[string]int{},
	}
	for p := range definition.Productions() {
		s.shapes[shape(p)]++
		for _, item := range p.Items {
			s.terminals[item.Terminal] = true
		}
	}
	s.write = term.BottomUp(s.head)
	return s
}

// shape returns a production's terminals, and where its arguments go.
func shape(p *kdef.Production) string {
	var text strings.Builder
	for _, item := range p.Items {
		if text.WriteString(item.Terminal); item.Sort != "" {
			text.WriteByte(0)
		}
	}
	return text.String()
}

// verbatim returns a term that is printed as a text.
func verbatim(text string) *term.Term { return term.Token(text, "") }

func (s *syntax) head(t *term.Term) *term.Term {
	c, isCollection := term.StandardCollection(t.Name())
	switch {
	case t.Kind() == term.KVariable && holdsCells(t.Sort()):
		return term.Var(t.Name(), "")
	case t.Kind() == term.KToken && t != dots && !isLiteral(t):
		return verbatim("#token(" + inert(quote(t.Name())) + ", " + inert(quote(t.Sort().String())) + ")")
	case t.Kind() == term.KToken:
		return term.Token(inert(t.Name()), t.Sort())
	case t.Kind() != term.KApply, cellName.MatchString(t.Name()):
		return t
	case isCollection && isCellCollection(c) && t.Is(c.Unit, 0):
		return verbatim(".Bag")
	case isCollection && isCellCollection(c) && t.Is(c.Concat, 2):
		return c.Join(slices.DeleteFunc(c.Parts(t), func(part *term.Term) bool { return part == verbatim(".Bag") }))
	case operator.MatchString(t.Name()) && s.isKnown(t):
		s.modules["BOOL"] = s.modules["BOOL"] || strings.HasSuffix(t.Name(), "Bool_")
		s.modules["K-EQUAL"] = s.modules["K-EQUAL"] || strings.HasSuffix(t.Name(), "=K_") || t.Name() == "ite"
		return t
	case s.isKnown(t) && slices.ContainsFunc(overloaded[t.Name()], func(i int) bool { return showsSort(t.Args()[i]) }):
		return t
	case s.hasOwnSyntax(t):
		return t
	}
	label := "`" + strings.NewReplacer("`", "\\`", `\`, `\\`).Replace(t.Name()) + "`"
	// The arity is part of the name, since an unknown label may come with several.
	label += strings.Repeat("_", len(t.Args()))
	s.quoted[label] = len(t.Args())
	return term.Apply(label, t.Args()...)
}

func (s *syntax) isKnown(t *term.Term) bool {
	_, ok := s.definition.LabelOf(t)
	return ok || t.Is("ite", 3)
}

// showsSort reports whether K's parser sees the sort of a written term.
func showsSort(t *term.Term) bool {
	if t.Kind() == term.KRewrite {
		return slices.ContainsFunc(t.Args(), showsSort)
	}
	return t.Sort() != "" || t.Kind() == term.KApply && t.Name() != "ite"
}

func (s *syntax) hasOwnSyntax(t *term.Term) bool {
	p := s.definition.Production(t.Name())
	if p == nil || len(p.Args) != len(t.Args()) || len(p.Params) > 0 || s.shapes[shape(p)] > 1 || overloaded[t.Name()] != nil {
		return false
	}
	isGenerated := strings.Contains(p.Label, "CellMap") || strings.HasPrefix(p.Label, "project:")
	return !isGenerated && !p.Has("private", "userList") && len(p.Args) < len(p.Items) &&
		!slices.ContainsFunc(p.Items, func(item kdef.Item) bool { return item == kdef.Item{} || endsRule(item.Terminal) })
}

// SyntaxOf implements term.Syntax.
func (s *syntax) SyntaxOf(label string) (term.Production, bool) {
	arity, isQuoted := s.quoted[label]
	if !isQuoted {
		return s.definition.SyntaxOf(label)
	}
	items := []string{label[:len(label)-arity] + "(", ".KList", ")"}
	if arity > 0 {
		items = append(items[:1], slices.Repeat([]string{"", ","}, arity)...)
		items[len(items)-1] = ")"
	}
	return term.Production{Items: items}, true
}

// isLiteral reports whether K reads a token's text as that token, whatever the language.
func isLiteral(t *term.Term) bool {
	text := t.Name()
	switch t.Sort() {
	case term.SortBool:
		return t == term.True || t == term.False
	case term.SortInt:
		digits := strings.TrimPrefix(text, "-")
		return digits != "" && strings.Trim(digits, "0123456789") == ""
	case "Bytes":
		return strings.HasPrefix(text, "b") && isString(text[1:])
	}
	return t.Sort() == "String" && isString(text)
}

func isString(text string) bool {
	for i := 1; i < len(text) && text[0] == '"' && text[i]-' ' <= '~'-' '; i++ {
		if text[i] == '"' {
			return i == len(text)-1
		}
		if text[i] == '\\' {
			i++
		}
	}
	return false
}

// inert escapes a string's spaces if K would take a word in it for something else.
func inert(text string) string {
	for word := range strings.SplitSeq(text, " ") {
		if endsRule(word) {
			return strings.ReplaceAll(text, " ", `\x20`)
		}
	}
	return text
}

// endsRule reports whether a word starts a comment or a sentence. K looks for those
// before it looks for strings.
func endsRule(word string) bool {
	return strings.HasPrefix(word, "//") || strings.HasPrefix(word, "/*") ||
		slices.Contains([]string{"rule", "claim", "context", "configuration", "syntax", "endmodule"}, word)
}

// quote returns a text as one of K's strings.
func quote(text string) string {
	out := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case ' ' <= r && r <= '~':
			out = append(out, byte(r))
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
	}
	return string(append(out, '"'))
}
