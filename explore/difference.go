package explore

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/term"
)

func differences(outcomes []Outcome) []Difference {
	all := Objects{}
	for _, o := range outcomes {
		maps.Copy(all, o.canonical)
	}
	var found []Difference
	for _, key := range all.Keys() {
		values := make([]*term.Term, len(outcomes))
		for i, o := range outcomes {
			values[i] = o.canonical[key]
		}
		found = append(found, differ(key, values)...)
	}
	return found
}

// differ returns the fields in which versions of an object disagree: the places
// of the variables in their anti-unifier.
func differ(key Key, versions []*term.Term) []Difference {
	d := comparison{key: key, normalizer: term.NewNormalizer(jsonSignature{}), holes: map[*term.Term][]*term.Term{}}
	d.compare("", versions)
	return d.found
}

type comparison struct {
	key        Key
	normalizer *term.Normalizer
	// holes holds the values of each variable.
	holes map[*term.Term][]*term.Term
	found []Difference
}

func (d *comparison) report(field string, values []*term.Term) {
	d.found = append(d.found, Difference{d.key, strings.TrimPrefix(field, "."), values})
}

func (d *comparison) compare(field string, values []*term.Term) {
	if slices.Contains(values, nil) {
		if slices.ContainsFunc(values, func(t *term.Term) bool { return t != nil }) {
			d.report(field, values)
		}
		return
	}
	d.descend(field, d.normalizer.AntiUnify(values, func(values []*term.Term, sort term.Sort) *term.Term {
		hole := term.Var("V"+strconv.Itoa(len(d.holes)), sort)
		d.holes[hole] = values
		return hole
	}))
}

func (d *comparison) descend(field string, pattern *term.Term) {
	if pattern.IsGround() {
		return
	}
	values, isHole := d.holes[pattern]
	collection, _ := d.normalizer.CollectionOf(append(values, pattern)...)
	switch {
	case isHole && pattern.Sort() == kMap.Sort:
		d.compareEntries(field, values)
	case isHole:
		d.report(field, values)
	case collection == kMap:
		for _, part := range kMap.Parts(pattern) {
			if kMap.IsElement(part) {
				d.descend(field+"."+text(part.Args()[0]), part.Args()[1])
			} else {
				d.descend(field, part)
			}
		}
	case collection == kList:
		for i, part := range kList.Parts(pattern) {
			if kList.IsElement(part) {
				d.descend(fmt.Sprintf("%s[%d]", field, i), part.Args()[0])
			} else {
				d.descend(fmt.Sprintf("%s[%d:]", field, i), part)
			}
		}
	default:
		for i, arg := range pattern.Args() {
			d.descend(fmt.Sprintf("%s.%s(%d)", field, pattern.Name(), i), arg)
		}
	}
}

// compareEntries takes the rest of some maps: the keys that not all of them have.
func (d *comparison) compareEntries(field string, rests []*term.Term) {
	columns := map[string][]*term.Term{}
	for i, rest := range rests {
		entries, ok := elements(kMap, rest)
		if !ok {
			d.report(field, rests)
			return
		}
		for _, entry := range entries {
			name := text(entry.Args()[0])
			if columns[name] == nil {
				columns[name] = make([]*term.Term, len(rests))
			}
			columns[name][i] = entry.Args()[1]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		d.report(field+"."+name, columns[name])
	}
}

// jsonSignature describes what Encode makes: tokens and K's own collections.
type jsonSignature struct{}

func (jsonSignature) SortOf(t *term.Term) term.Sort { return t.Sort() }
func (jsonSignature) ArgSort(string, int) term.Sort { return "" }
func (jsonSignature) Join(_, _ term.Sort) term.Sort { return "" }
func (jsonSignature) IsConstructor(string) bool     { return false }
func (jsonSignature) IsTotal(string) bool           { return false }
func (jsonSignature) Collection(label string) (term.Collection, bool) {
	return term.StandardCollection(label)
}
