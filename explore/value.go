package explore

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/kcfgtool/kcfgtool/term"
)

var (
	kMap, _  = term.StandardCollection(".Map")
	kList, _ = term.StandardCollection(".List")
	kSet, _  = term.StandardCollection(".Set")
	null     = term.Token("null", "JSON")
)

// Encode returns a Go value as a term, by way of its JSON form: objects become
// K maps, and arrays K lists. It panics on a value that has no JSON form.
func Encode(value any) *term.Term {
	switch v := value.(type) {
	case nil:
		return null
	case bool:
		return term.Token(strconv.FormatBool(v), term.SortBool)
	case string:
		return term.Token(strconv.Quote(v), "String")
	case int:
		return term.Int(v)
	case int64:
		return term.Int(int(v))
	case json.Number:
		if _, err := v.Int64(); err == nil {
			return term.Token(v.String(), term.SortInt)
		}
		return term.Token(v.String(), "Float")
	case []any:
		items := make([]*term.Term, len(v))
		for i, item := range v {
			items[i] = term.Apply(kList.Element, Encode(item))
		}
		return kList.Join(items)
	case map[string]any:
		entries := make([]*term.Term, 0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, term.Apply(kMap.Element, Encode(key), Encode(v[key])))
		}
		return kMap.Join(entries)
	}
	return Encode(convert[any](value))
}

// Decode undoes Encode. A nil term gives the zero value. It panics if the term does not fit T.
func Decode[T any](t *term.Term) T {
	if t == nil {
		return *new(T)
	}
	return convert[T](plain(t))
}

func convert[T any](from any) (to T) {
	data, err := json.Marshal(from)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err = decoder.Decode(&to)
	}
	if err != nil {
		panic(fmt.Errorf("explore: %w", err))
	}
	return to
}

// plain returns the JSON form of a term. One that Encode did not make becomes a string.
func plain(t *term.Term) any {
	if entries, ok := elements(kMap, t); ok {
		object := map[string]any{}
		for _, entry := range entries {
			object[text(entry.Args()[0])] = plain(entry.Args()[1])
		}
		return object
	}
	if items, ok := elements(kList, t); ok {
		array := make([]any, len(items))
		for i, item := range items {
			array[i] = plain(item.Args()[0])
		}
		return array
	}
	if t.Kind() == term.KToken && json.Valid([]byte(t.Name())) {
		return json.RawMessage(t.Name())
	}
	return text(t)
}

func elements(c term.Collection, t *term.Term) ([]*term.Term, bool) {
	parts := c.Parts(t)
	return parts, !slices.ContainsFunc(parts, func(part *term.Term) bool { return part.Kind() != term.KApply || part.Name() != c.Element })
}

func text(t *term.Term) string {
	if s, err := strconv.Unquote(t.Name()); err == nil && t.Kind() == term.KToken {
		return s
	}
	return t.String()
}

// objectsCell returns the objects as a map from kind to a map from name to value.
func objectsCell(o Objects) *term.Term {
	var kinds, names []*term.Term
	keys := o.Keys()
	for i, key := range keys {
		names = append(names, term.Apply(kMap.Element, Encode(key.Name), o[key]))
		if i+1 == len(keys) || keys[i+1].Kind != key.Kind {
			kinds, names = append(kinds, term.Apply(kMap.Element, Encode(key.Kind), kMap.Join(names))), nil
		}
	}
	return term.Apply("<objects>", kMap.Join(kinds))
}
