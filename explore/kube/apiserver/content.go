package apiserver

import (
	"encoding/json"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"

	"github.com/go-faster/jx"
)

// The functions here work on unstructured content. They are several times as fast as the general
// ones that use reflection, and a write calls each.

// equal is quick for the values that two objects share.
func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && (reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer() || maps.EqualFunc(a, b, equal))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	}
	return a == b
}

var hashSeed = maphash.MakeSeed()

func hashOf(value any) (hash uint64) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			hash += combine(maphash.String(hashSeed, name), hashOf(member))
		}
		return combine(hash, '{')
	case []any:
		for _, item := range value {
			hash = combine(hash, hashOf(item))
		}
		return combine(hash, '[')
	case string:
		return maphash.String(hashSeed, value)
	}
	return combine(maphash.Comparable(hashSeed, value), '=')
}

func combine(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }

// encode returns JSON with sorted keys.
func encode(value any) string {
	e := jx.GetEncoder()
	defer jx.PutEncoder(e)
	encodeTo(e, value)
	return string(e.Bytes())
}

func encodeTo(e *jx.Encoder, value any) {
	switch value := value.(type) {
	case map[string]any:
		names := slices.AppendSeq(make([]string, 0, 16), maps.Keys(value))
		slices.Sort(names)
		e.ObjStart()
		for _, name := range names {
			e.FieldStart(name)
			encodeTo(e, value[name])
		}
		e.ObjEnd()
	case []any:
		e.ArrStart()
		for _, item := range value {
			encodeTo(e, item)
		}
		e.ArrEnd()
	case string:
		e.Str(value)
	case int64:
		e.Int64(value)
	case bool:
		e.Bool(value)
	default:
		e.Raw(must(json.Marshal(value)))
	}
}
