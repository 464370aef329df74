package kdef

import (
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

// fields reads an object, and skips the keys that have no reader.
func (l *loader) fields(readers map[string]func()) {
	for key := range l.c.Fields {
		if read := readers[string(key)]; read == nil {
			l.c.Raw()
		} else if !l.c.Null() {
			read()
		}
	}
}

func (l *loader) each(read func()) func() {
	return func() {
		for range l.c.Items {
			read()
		}
	}
}

func (l *loader) name() (name string) {
	l.fields(map[string]func(){"name": func() { name = l.terms.Name(l.c) }})
	return name
}

func (l *loader) definition() {
	l.fields(map[string]func(){"term": func() {
		l.fields(map[string]func(){"mainModule": func() { l.main = l.c.Text() }, "modules": l.each(l.module)})
	}})
}

func (l *loader) module() {
	m := &module{}
	l.fields(map[string]func(){
		"name":           func() { l.modules[l.c.Text()] = m },
		"imports":        l.each(func() { m.imports = append(m.imports, l.name()) }),
		"localSentences": l.each(func() { m.sentences = append(m.sentences, l.sentence()) }),
	})
}

func (l *loader) sentence() *sentence {
	s := &sentence{}
	l.fields(map[string]func(){
		"node":            func() { s.node = l.terms.Name(l.c) },
		"klabel":          func() { s.Label = l.name() },
		"sort":            func() { s.Sort = l.terms.Sort(l.c) },
		"params":          l.each(func() { s.Params = append(s.Params, l.terms.Sort(l.c)) }),
		"productionItems": l.each(func() { l.item(&s.Production) }),
		"body":            func() { s.body = l.c.Raw() },
		"requires":        func() { s.requires = l.c.Raw() },
		"att":             func() { l.fields(map[string]func(){"att": func() { s.Attrs = l.attrs() }}) },
	})
	return s
}

func (l *loader) item(p *Production) {
	var item Item
	l.fields(map[string]func(){
		"value": func() { item.Terminal = l.terms.Name(l.c) },
		"sort":  func() { item.Sort = l.terms.Sort(l.c) },
	})
	p.Items = append(p.Items, item)
	if item.Sort != "" {
		p.Args = append(p.Args, item.Sort)
	}
}

func (l *loader) attrs() map[string]string {
	attrs := map[string]string{}
	for key := range l.c.Fields {
		if l.c.Peek() == '"' {
			attrs[string(key)] = l.terms.Name(l.c)
		} else {
			l.c.Raw()
		}
	}
	return attrs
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
	case s.node == "KRule" && s.Has("smt-lemma", "anywhere", "macro", "macro-rec", "alias", "alias-rec"):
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
