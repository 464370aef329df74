package term

import "strings"

// CollectionKind says which laws a collection obeys.
type CollectionKind uint8

// The kinds of collection. Only a list is ordered.
const (
	MapKind CollectionKind = iota
	SetKind
	ListKind
)

// Collection names the labels of one of K's collection sorts.
type Collection struct {
	Kind                  CollectionKind
	Sort                  Sort
	Concat, Element, Unit string
}

// StandardCollection returns the collection that a label belongs to, among K's
// own and those that it generates for cells with a multiplicity.
func StandardCollection(label string) (Collection, bool) {
	var sort string
	switch {
	case label == "_|->_":
		sort = "Map"
	case strings.HasPrefix(label, "."):
		sort = label[1:]
	case len(label) > 2 && label[0] == '_' && label[len(label)-1] == '_':
		sort = label[1 : len(label)-1]
	case strings.HasSuffix(label, "Item") && label != "MapItem":
		sort = strings.TrimSuffix(label, "Item")
	}
	for kind, name := range [...]string{MapKind: "Map", SetKind: "Set", ListKind: "List"} {
		prefix, ok := strings.CutSuffix(sort, name)
		if ok && (prefix == "" || strings.HasSuffix(prefix, "Cell") && !strings.ContainsAny(prefix, "_(")) {
			c := Collection{CollectionKind(kind), Sort(sort), "_" + sort + "_", sort + "Item", "." + sort}
			if sort == "Map" {
				c.Element = "_|->_"
			}
			return c, true
		}
	}
	return Collection{}, false
}

func isCellCollection(t *Term) bool {
	if t.kind != KApply || !strings.Contains(t.name, "Cell") {
		return false
	}
	_, ok := StandardCollection(t.name)
	return ok
}

// Parts returns what t concatenates: elements, and terms that stand for more.
func (c Collection) Parts(t *Term) []*Term { return c.appendParts(nil, t) }

func (c Collection) appendParts(parts []*Term, t *Term) []*Term {
	switch {
	case t.Is(c.Unit, 0):
		return parts
	case t.Is(c.Concat, 2):
		return c.appendParts(c.appendParts(parts, t.args[0]), t.args[1])
	}
	return append(parts, t)
}

// Join returns the concatenation of the parts.
func (c Collection) Join(parts []*Term) *Term {
	if len(parts) == 0 {
		return Apply(c.Unit)
	}
	joined := parts[len(parts)-1]
	for i := len(parts) - 2; i >= 0; i-- {
		joined = Apply(c.Concat, parts[i], joined)
	}
	return joined
}

// IsElement reports whether a part is a single element. pyk writes an element of
// a cell collection as the bare cell.
func (c Collection) IsElement(part *Term) bool {
	return part.kind == KApply && len(part.args) > 0 && (part.name == c.Element || part.IsCell())
}

// Key returns what identifies a part of an unordered collection: a map entry's
// first child, and otherwise the part itself.
func (c Collection) Key(part *Term) *Term {
	if c.Kind == MapKind && c.IsElement(part) {
		return part.args[0]
	}
	return part
}
