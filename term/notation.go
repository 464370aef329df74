package term

import (
	"regexp"
	"slices"
	"strings"
)

// Syntax gives the concrete syntax of labels. Package kdef implements it.
type Syntax interface {
	SyntaxOf(label string) (Production, bool)
}

// Production is how a label is written.
type Production struct {
	// Items holds the terminals, and "" for each argument.
	Items []string
	// Sorts holds the sort of the result and then of each argument, if known.
	Sorts []Sort
}

// level says how tightly a form binds.
type level uint8

const (
	anyLevel level = iota
	rewriteLevel
	commaLevel // a list that could be taken for further arguments
	binderLevel
	connectiveLevel
	sequenceLevel
	mixfixLevel // a definition's own operator: it gets parentheses next to any other
	boolLevel
	notLevel
	compareLevel
	bitLevel
	sumLevel
	productLevel
	powerLevel
	complementLevel
	closedLevel
)

// nesting says on which sides an operator repeats without parentheses.
type nesting uint8

const (
	nestsLeft nesting = 1 << iota
	nestsRight
)

// notation is a production laid out: text[0], an argument, text[1], and so on.
type notation struct {
	text  []string
	needs []level
	level level
	nests nesting
}

func (n *notation) chains(arg int) bool {
	return arg == 0 && n.nests&nestsLeft != 0 || arg == len(n.needs)-1 && n.nests&nestsRight != 0
}

type labelUse struct {
	kind  Kind
	label string
	arity int
}

// builtinNotations follows the priorities of K's prelude, and adds parentheses
// where those surprise: around bit operators, and between andBool and orBool.
var builtinNotations = func() map[labelUse]*notation {
	table := map[labelUse]*notation{}
	add := func(label, template string, own level, nests nesting, needs ...level) {
		table[labelUse{KApply, label, len(needs)}] = &notation{strings.Split(template, "?"), needs, own, nests}
	}
	infix := func(operators string, own, left, right level, nests nesting) {
		for operator := range strings.FieldsSeq(operators) {
			add("_"+operator+"_", "? "+operator+" ?", own, nests, left, right)
		}
	}
	infix("*Int /Int %Int divInt modInt", productLevel, productLevel, powerLevel, 0)
	infix("+Int -Int", sumLevel, sumLevel, productLevel, 0)
	infix("<<Int >>Int &Int xorInt |Int", bitLevel, closedLevel, closedLevel, nestsLeft)
	infix("^Int", powerLevel, closedLevel, closedLevel, 0)
	infix("<Int <=Int >Int >=Int ==Int =/=Int ==K =/=K", compareLevel, sumLevel, sumLevel, 0)
	infix("andBool orBool andThenBool orElseBool xorBool", boolLevel, notLevel, notLevel, nestsLeft|nestsRight)
	infix("impliesBool", boolLevel, notLevel, notLevel, 0)
	infix("==Bool =/=Bool", boolLevel, closedLevel, closedLevel, 0)
	add("~Int_", "~Int ?", complementLevel, 0, closedLevel)
	add("notBool_", "notBool ?", notLevel, 0, closedLevel)
	add("ite", "#if ? #then ? #else ? #fi", closedLevel, 0, binderLevel, binderLevel, binderLevel)
	add("Map:lookup", "?[?]", mixfixLevel, 0, closedLevel, binderLevel)
	add("List:get", "?[?]", mixfixLevel, 0, closedLevel, binderLevel)
	add("Map:update", "?[? <- ?]", mixfixLevel, nestsLeft, closedLevel, binderLevel, binderLevel)
	add("_+Bytes__BYTES-HOOKED_Bytes_Bytes_Bytes", "? +Bytes ?", mixfixLevel, nestsRight, closedLevel, closedLevel)
	add("Set:in", "? in ?", mixfixLevel, 0, closedLevel, closedLevel)
	for _, label := range []string{"ListItem", "SetItem", "#Not", "#Ceil", "#Floor"} {
		add(label, label+"(?)", closedLevel, 0, binderLevel)
	}
	add("#Top", "#Top", closedLevel, 0)
	add("#Bottom", "#Bottom", closedLevel, 0)
	add("#Equals", "{ ? #Equals ? }", closedLevel, 0, sequenceLevel, sequenceLevel)
	add("#And", "? #And ?", connectiveLevel, nestsLeft|nestsRight, notLevel, notLevel)
	add("#Or", "? #Or ?", connectiveLevel, nestsLeft|nestsRight, notLevel, notLevel)
	add("#Implies", "? #Implies ?", connectiveLevel, 0, notLevel, notLevel)
	add("#Exists", "#Exists ? . ?", binderLevel, 0, closedLevel, notLevel)
	add("#Forall", "#Forall ? . ?", binderLevel, 0, closedLevel, notLevel)
	table[labelUse{KRewrite, "", 2}] = separated("", " => ", "", 2, rewriteLevel, sequenceLevel)
	table[labelUse{KAs, "", 2}] = separated("", " #as ", "", 2, rewriteLevel, closedLevel)
	return table
}()

func (p *Printer) notationOf(t *Term) *notation {
	use := labelUse{t.kind, t.name, len(t.args)}
	if n := builtinNotations[use]; n != nil {
		return n
	}
	n := p.notations[use]
	if n == nil {
		if p.notations == nil {
			p.notations = map[labelUse]*notation{}
		}
		n = p.newNotation(t)
		p.notations[use] = n
	}
	return n
}

func (p *Printer) newNotation(t *Term) *notation {
	label, arity := Printable(t.name), len(t.args)
	collection, inCollection := StandardCollection(t.name)
	switch {
	case t.kind == KSequence:
		return separated("", " ~> ", "", arity, sequenceLevel, mixfixLevel)
	case t.IsCell() && arity == 1:
		return separated(label+" ", "", " </"+label[1:], 1, closedLevel, anyLevel)
	case t.IsCell():
		return separated(label+" ", " ", " </"+label[1:], arity, closedLevel, closedLevel)
	case inCollection && t.Is(collection.Unit, 0):
		return separated(label, "", "", 0, closedLevel, anyLevel)
	case inCollection && t.Is(collection.Concat, 2):
		n := separated("", " ", "", 2, mixfixLevel, closedLevel)
		n.nests = nestsLeft | nestsRight
		return n
	}
	if p.Syntax != nil {
		if production, ok := p.Syntax.SyntaxOf(t.name); ok && production.arity() == arity {
			return production.layOut()
		}
	}
	if production, ok := productionInLabel(t.name, arity); ok {
		return production.layOut()
	}
	switch {
	case p.Source:
		quoted := "`" + strings.NewReplacer("`", "\\`", `\`, `\\`).Replace(label) + "`("
		if arity == 0 {
			quoted += ".KList"
		}
		return separated(quoted, ", ", ")", arity, closedLevel, binderLevel)
	case arity == 0:
		return separated(label, "", "", 0, closedLevel, anyLevel)
	}
	return separated(label+"(", ", ", ")", arity, closedLevel, binderLevel)
}

func separated(open, between, end string, arity int, own, need level) *notation {
	text := slices.Repeat([]string{between}, arity+1)
	text[arity] = ""
	text[0] = open
	text[arity] += end
	return &notation{text: text, needs: slices.Repeat([]level{need}, arity), level: own}
}

func (p Production) arity() int {
	arity := 0
	for _, item := range p.Items {
		if item == "" {
			arity++
		}
	}
	return arity
}

func (p Production) layOut() *notation {
	n := &notation{text: []string{""}, level: closedLevel}
	for i, item := range p.Items {
		text := &n.text[len(n.text)-1]
		if i > 0 && spaced(p.Items[i-1], item) {
			*text += " "
		}
		if item != "" {
			*text += Printable(item)
			continue
		}
		need, atEnd := closedLevel, i == 0 || i == len(p.Items)-1
		if atEnd {
			n.level = mixfixLevel
		} else if p.Items[i-1] != "" && p.Items[i+1] != "" {
			need = binderLevel
		}
		n.text, n.needs = append(n.text, ""), append(n.needs, need)
	}
	if n.level == mixfixLevel && slices.Equal(p.Items, []string{"", ",", ""}) {
		n.level = commaLevel
	}
	// Sorts alone settle how a cons list nests.
	if len(n.needs) == 2 && len(p.Sorts) == 3 && p.Sorts[0] == p.Sorts[2] && p.Sorts[0] != p.Sorts[1] {
		n.nests = nestsRight
	}
	return n
}

func spaced(before, after string) bool {
	switch {
	case strings.HasSuffix(before, "("), strings.HasSuffix(before, "["), strings.IndexAny(after, ",)]") == 0:
		return false
	case strings.HasPrefix(after, "["):
		return before != ""
	}
	return before == "" || after != "(" || !isWordByte(before[len(before)-1])
}

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}

var (
	moduleName = regexp.MustCompile(`^[A-Z][A-Z0-9-]*$`)
	// A sort has a small letter, which tells it from a word of EVMC_OUT_OF_GAS.
	sortName = regexp.MustCompile(`^#?(K|[A-Z][A-Z0-9]*[a-z][A-Za-z0-9]*)(\{.*\})?$`)
)

// productionInLabel reads the syntax that a label spells out, with "_" for each
// argument. The labels that K generates go on: _MODULE_Sort_ArgSort1_ArgSort2.
func productionInLabel(label string, arity int) (Production, bool) {
	var p Production
	words := strings.Split(label, "_")
	if module := len(words) - arity - 2; module > arity && moduleName.MatchString(words[module]) &&
		!slices.ContainsFunc(words[module+1:], func(word string) bool { return !sortName.MatchString(word) }) {
		for _, sort := range words[module+1:] {
			p.Sorts = append(p.Sorts, Sort(sort))
		}
		words = words[:module]
	}
	// An underscore inside a word is a terminal's own, unless the count needs it.
	allArguments := len(words) == arity+1 && (p.Sorts != nil || words[0] == "" || words[arity] == "")
	terminal := words[0]
	for _, word := range words[1:] {
		if !allArguments && terminal != "" && word != "" && isWordByte(terminal[len(terminal)-1]) && isWordByte(word[0]) {
			terminal += "_" + word
			continue
		}
		if terminal != "" {
			p.Items = append(p.Items, terminal)
		}
		p.Items, terminal = append(p.Items, ""), word
	}
	if terminal != "" {
		p.Items = append(p.Items, terminal)
	}
	return p, p.arity() == arity && (arity > 0 || p.Sorts != nil)
}
