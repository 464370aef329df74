package kdef

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/term"
)

// Load reads a compiled.json file.
func Load(path string) (*Definition, error) {
	data, err := jsoncursor.ReadFile(path, nil)
	if err != nil {
		return nil, err
	}
	d, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// Parse reads the text of a compiled.json file.
func Parse(data []byte) (*Definition, error) {
	l := loader{modules: map[string]*module{}}
	if err := l.terms.Read(data, func(c *jsoncursor.Cursor) { l.c = c; l.definition() }); err != nil {
		return nil, err
	}
	if l.modules[l.main] == nil {
		return nil, errors.New(`this is not a compiled K definition: "mainModule" names none of "modules"`)
	}
	d := &Definition{
		productions: map[string]*Production{},
		supersorts:  map[term.Sort][]term.Sort{},
		hookedSorts: map[term.Sort]bool{},
		rewritten:   map[string]bool{},
		collections: map[string]term.Collection{},
	}
	// Modules that the main one does not import serve only K's parsers.
	names := []string{l.main}
	for i := 0; i < len(names); i++ {
		m := l.modules[names[i]]
		if m == nil {
			return nil, fmt.Errorf("module %q is imported but not defined", names[i])
		}
		for _, s := range m.sentences {
			if err := d.add(s); err != nil {
				return nil, fmt.Errorf("module %q: %w", names[i], err)
			}
		}
		for _, name := range m.imports {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, p := range d.productions {
		p.facts = d.factsOf(p)
	}
	return d, nil
}

type module struct {
	imports   []string
	sentences []*sentence
}

// sentence is a production, a sort declaration or a rule.
type sentence struct {
	node string
	Production
	// Few rules matter here, so their terms stay text until one does.
	body, requires []byte
}

type loader struct {
	c       *jsoncursor.Cursor
	terms   term.Decoder
	main    string
	modules map[string]*module
}

// keys ranges over an object's keys whose values are not null. It skips a value that the body does not read.
func (l *loader) keys(yield func(key []byte) bool) {
	for key := range l.c.Fields {
		if l.c.Null() {
			continue
		}
		before := len(l.c.Rest())
		if !yield(key) {
			return
		}
		if len(l.c.Rest()) == before {
			l.c.Raw()
		}
	}
}

func (l *loader) name() (name string) {
	for key := range l.keys {
		if string(key) == "name" {
			name = l.terms.Name(l.c)
		}
	}
	return name
}

func (l *loader) definition() {
	for key := range l.keys {
		if string(key) == "term" {
			l.definitionFields()
		}
	}
}

func (l *loader) definitionFields() {
	for key := range l.keys {
		switch string(key) {
		case "mainModule":
			l.main = l.c.Text()
		case "modules":
			for range l.c.Items {
				l.module()
			}
		}
	}
}

func (l *loader) module() {
	m := &module{}
	for key := range l.keys {
		switch string(key) {
		case "name":
			l.modules[l.c.Text()] = m
		case "imports":
			for range l.c.Items {
				m.imports = append(m.imports, l.name())
			}
		case "localSentences":
			for range l.c.Items {
				if s := l.sentence(); s.node != "KRule" || s.Has(ruleKinds...) {
					m.sentences = append(m.sentences, s)
				}
			}
		}
	}
}

func (l *loader) sentence() *sentence {
	s := &sentence{}
	for key := range l.keys {
		switch string(key) {
		case "node":
			s.node = l.terms.Name(l.c)
		case "klabel":
			s.Label = l.name()
		case "sort":
			s.Sort = l.terms.Sort(l.c)
		case "params":
			for range l.c.Items {
				s.Params = append(s.Params, l.terms.Sort(l.c))
			}
		case "productionItems":
			for range l.c.Items {
				l.item(&s.Production)
			}
		case "body":
			s.body = l.c.Raw()
		case "requires":
			s.requires = l.c.Raw()
		case "att":
			l.attrs(s)
		}
	}
	return s
}

func (l *loader) item(p *Production) {
	var item Item
	for key := range l.keys {
		switch string(key) {
		case "value":
			item.Terminal = l.terms.Name(l.c)
		case "sort":
			item.Sort = l.terms.Sort(l.c)
		}
	}
	p.Items = append(p.Items, item)
	if item.Sort != "" {
		p.Args = append(p.Args, item.Sort)
	}
}

// ruleKinds are the attributes of the rules that matter here.
var ruleKinds = []string{"smt-lemma", "anywhere", "macro", "macro-rec", "alias", "alias-rec"}

// attrs leaves out where a sentence came from, and its id, which are most of the attributes.
func (l *loader) attrs(s *sentence) {
	for outer := range l.keys {
		if string(outer) != "att" {
			continue
		}
		for key := range l.keys {
			if l.c.Peek() != '"' || bytes.HasPrefix(key, []byte("org.kframework.")) || string(key) == "UNIQUE_ID" {
				continue
			}
			if s.Attrs == nil {
				s.Attrs = map[string]string{}
			}
			s.Attrs[string(key)] = l.terms.Name(l.c)
		}
	}
}

var collectionHooks = map[string]term.CollectionKind{
	"MAP.concat": term.MapKind, "SET.concat": term.SetKind, "LIST.concat": term.ListKind,
}

func (d *Definition) add(s *sentence) error {
	switch {
	case s.node == "KSyntaxSort" && s.Has("hook"):
		d.hookedSorts[s.Sort] = true
	case s.node == "KProduction" && s.Label != "":
		d.productions[s.Label] = &s.Production
		if kind, ok := collectionHooks[s.Attrs["hook"]]; ok && s.Has("element") && s.Has("unit") {
			c := term.Collection{Kind: kind, Sort: s.Sort, Concat: s.Label, Element: s.Attrs["element"], Unit: s.Attrs["unit"]}
			d.collections[c.Concat], d.collections[c.Element], d.collections[c.Unit] = c, c, c
		}
	case s.node == "KProduction" && len(s.Items) == 1 && len(s.Args) == 1 && !s.Has("token"):
		d.supersorts[s.Args[0]] = append(d.supersorts[s.Args[0]], s.Sort)
	case s.node == "KRule":
		return d.addRule(s)
	}
	return nil
}

func (d *Definition) addRule(s *sentence) error {
	body, err := term.Parse(s.body)
	if err != nil {
		return fmt.Errorf("in the body of a rule: %w", err)
	}
	side := func(i int) *term.Term {
		return term.BottomUp(func(t *term.Term) *term.Term {
			if t.Kind() == term.KRewrite {
				return t.Args()[i]
			}
			return t
		})(body)
	}
	if !s.Has("smt-lemma") {
		d.rewritten[side(0).Name()] = true
		return nil
	}
	lemma := Lemma{Name: s.Attrs["label"], Left: side(0), Right: side(1), Requires: term.True}
	if s.requires != nil {
		if lemma.Requires, err = term.Parse(s.requires); err != nil {
			return fmt.Errorf("in the condition of a rule: %w", err)
		}
	}
	if lemma.Name == "" {
		lemma.Name = body.String()
	}
	d.lemmas = append(d.lemmas, lemma)
	return nil
}
