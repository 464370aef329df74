package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
)

// MaxDepth is the deepest nesting of terms that is read. K nests a map, set or
// list one level for each entry.
const MaxDepth = 20_000

// ErrTooDeep reports a term past MaxDepth.
var ErrTooDeep = fmt.Errorf("terms nest deeper than the limit of %d levels", MaxDepth)

// maxWeight bounds what a short text can stand for by referring to shared terms.
const maxWeight = 4 << 30

// sharedTextLimit is the longest JSON of a compound term that the decoder and
// encoder keep for reuse. Longer ones are the outer cells, which rarely repeat.
const sharedTextLimit = 24 << 10

// Parse reads one term from KAST JSON.
func Parse(data []byte) (*Term, error) {
	var t *Term
	var d Decoder
	if err := d.Read(data, func(c *jsoncursor.Cursor) { t = d.Term(c) }); err != nil {
		return nil, err
	}
	return t, nil
}

// Decoder reads KAST JSON, and skips the text of any term that it has read
// before. The zero value is ready. It is not safe for concurrent use.
type Decoder struct {
	// Shared, if set, lets {"node": "KRef", "index": i} stand for Shared[i].
	Shared []*Term

	seen  seenTexts
	names map[string]string
	args  []*Term // a stack: the arguments read so far of all open terms
	depth int
	refs  int // how many references were read
}

// Read runs read on a cursor over data, which must hold one JSON value, and
// returns the first error. Call Release before changing data.
func (d *Decoder) Read(data []byte, read func(*jsoncursor.Cursor)) error {
	d.seen.start(len(data))
	c := jsoncursor.New(data)
	read(c)
	return c.End()
}

// Release lets go of the data of the last Read, so that its buffer can be reused.
func (d *Decoder) Release() { d.seen.detach() }

// Name reads a string that is likely to repeat, and shares its memory.
func (d *Decoder) Name(c *jsoncursor.Cursor) string {
	text := c.Bytes()
	name, ok := d.names[string(text)]
	if !ok {
		if d.names == nil {
			d.names = map[string]string{}
		}
		name = string(text)
		d.names[name] = name
	}
	return name
}

// Term reads a term. After an error it returns #Bottom.
func (d *Decoder) Term(c *jsoncursor.Cursor) *Term {
	rest := c.Rest()
	if known := d.seen.find(rest); known != nil && d.depth+known.term.height <= MaxDepth {
		c.Advance(len(known.text))
		return known.term
	}
	t, refsBefore := Bottom, d.refs
	if d.depth < MaxDepth {
		d.depth++
		t = d.newTerm(c)
		d.depth--
	}
	if d.depth+t.height > MaxDepth {
		c.Failf("%w", ErrTooDeep)
	} else if t.weight > maxWeight {
		c.Failf("a term is larger than the limit of %d GiB, when it is written out", maxWeight>>30)
	}
	if c.Err() != nil {
		return Bottom
	}
	// What a reference means depends on Shared, which may change.
	if text := c.Since(rest); d.refs == refsBefore && (len(text) <= sharedTextLimit || len(t.args) == 0) {
		d.seen.add(text, t)
	}
	return t
}

func (d *Decoder) newTerm(c *jsoncursor.Cursor) *Term {
	var (
		node                     []byte
		label, name, token       *string
		sort                     Sort
		params                   []Sort
		args, items              []*Term
		hasArgs, hasItems        bool
		lhs, rhs, pattern, alias *Term
		index                    = -1
	)
	base, refsBefore := len(d.args), d.refs
	defer func() { d.args = d.args[:base] }()
	for key := range c.Fields {
		switch string(key) {
		case "node":
			node = c.Bytes()
		case "label":
			text, sorts := d.named(c, "a KLabel", 0)
			label, params = &text, sorts
		case "name":
			text := d.Name(c)
			name = &text
		case "token":
			text := c.Text()
			token = &text
		case "sort":
			sort = d.sort(c, 0)
		case "args":
			args, hasArgs = d.push(c), true
		case "items":
			items, hasItems = d.push(c), true
		case "lhs":
			lhs = d.Term(c)
		case "rhs":
			rhs = d.Term(c)
		case "pattern":
			pattern = d.Term(c)
		case "alias":
			alias = d.Term(c)
		case "index":
			index = c.Int()
		default:
			c.Raw()
		}
	}
	switch kind := string(node); {
	case c.Err() != nil:
	case kind == "KApply" && label != nil && hasArgs:
		return ApplyAt(*label, params, args...)
	case kind == "KToken" && token != nil && sort != "":
		return Token(*token, sort)
	case kind == "KVariable" && name != nil:
		return Var(*name, sort)
	case kind == "KSequence" && d.refs > refsBefore && slices.ContainsFunc(items, func(t *Term) bool { return t.kind == KSequence }):
		// Splicing copies, so a few references could fill the memory.
		c.Failf("a sequence that refers to shared terms may not hold a sequence")
	case kind == "KSequence" && hasItems:
		return Seq(items...)
	case kind == "KRewrite" && lhs != nil && rhs != nil:
		return Rewrite(lhs, rhs)
	case kind == "KAs" && pattern != nil && alias != nil:
		return As(pattern, alias)
	case kind == "KRef" && 0 <= index && index < len(d.Shared):
		d.refs++
		return d.Shared[index]
	case requiredKeys[kind] != "":
		c.Failf("a %s needs %s", kind, requiredKeys[kind])
	default:
		c.Failf(`a term has "node": %.40q, which is not a kind of term`, kind)
	}
	return Bottom
}

var requiredKeys = map[string]string{
	"KApply":    `the keys "label" and "args"`,
	"KToken":    `the keys "token" and "sort"`,
	"KVariable": `the key "name"`,
	"KSequence": `the key "items"`,
	"KRewrite":  `the keys "lhs" and "rhs"`,
	"KAs":       `the keys "pattern" and "alias"`,
	"KRef":      `the "index" of an earlier shared term`,
}

func (d *Decoder) push(c *jsoncursor.Cursor) []*Term {
	start := len(d.args)
	for range c.Items {
		t := d.Term(c)
		d.args = append(d.args, t)
	}
	return d.args[start:]
}

// Sort reads a sort.
func (d *Decoder) Sort(c *jsoncursor.Cursor) Sort { return d.sort(c, 0) }

func (d *Decoder) sort(c *jsoncursor.Cursor, depth int) Sort {
	const maxSortDepth = 100
	if depth == maxSortDepth {
		c.Failf("sorts nest deeper than the limit of %d levels", maxSortDepth)
	}
	name, params := d.named(c, "a KSort", depth+1)
	if name == "" || strings.ContainsAny(name, paramOpen+paramClose) {
		c.Failf("%.40q is not the name of a sort", name)
	}
	return Sort(name).Of(params...)
}

// named reads a label or a sort: a name with sort parameters.
func (d *Decoder) named(c *jsoncursor.Cursor, what string, depth int) (name string, params []Sort) {
	found := false
	for key := range c.Fields {
		switch string(key) {
		case "name":
			name, found = d.Name(c), true
		case "params":
			params = nil
			for range c.Items {
				params = append(params, d.sort(c, depth))
			}
		default:
			c.Raw()
		}
	}
	if !found {
		c.Failf(`%s needs the key "name"`, what)
	}
	return name, params
}

// CTerm reads a symbolic state.
func (d *Decoder) CTerm(c *jsoncursor.Cursor) CTerm {
	var config *Term
	constraints := d.constrained(c, "config", func() { config = d.Term(c) })
	switch {
	case config == nil:
		return CTerm{Config: Bottom}
	case config.IsTop() || config.IsBottom():
		return CTerm{Config: config} // pyk drops the constraints of these
	case !config.IsCell():
		c.Failf("a node's configuration must be a cell, #Top or #Bottom")
	}
	return CTerm{config, constraints}
}

// CSubst reads a substitution with constraints.
func (d *Decoder) CSubst(c *jsoncursor.Cursor) CSubst {
	var subst Subst
	constraints := d.constrained(c, "subst", func() {
		subst = Subst{}
		for key := range c.Fields {
			subst[string(key)] = d.Term(c)
		}
	})
	return CSubst{subst, constraints}
}

// constrained reads an object that has "constraints" and one more key.
func (d *Decoder) constrained(c *jsoncursor.Cursor, subject string, readSubject func()) []*Term {
	var constraints []*Term
	hasSubject := false
	for key := range c.Fields {
		switch string(key) {
		case subject:
			hasSubject = true
			readSubject()
		case "constraints":
			base := len(d.args)
			constraints = Conjuncts(d.push(c)...)
			d.args = d.args[:base]
		default:
			c.Raw()
		}
	}
	if !hasSubject || constraints == nil {
		c.Failf(`an object needs the keys %q and "constraints"`, subject)
	}
	return constraints
}
