package builtin

import (
	"reflect"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A layout lists the fields of a struct type by their JSON names. An inlined one has none.
type layout struct {
	names []string
	// nested holds the indexes of the fields that may hold further structs.
	nested []int
}

var layouts sync.Map // from reflect.Type

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{}
	for i := range t.NumField() {
		f := t.Field(i)
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		l.names = append(l.names, name)
		inner := f.Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if f.IsExported() && name != "status" && name != "metadata" && (inner.Kind() == reflect.Struct || inner == reflect.TypeFor[corev1.ResourceList]()) {
			l.nested = append(l.nested, i)
		}
	}
	layouts.Store(t, l)
	return l
}

// A walker visits each struct and resource list in an object, outermost first, but not in metadata or a status.
type walker struct {
	visit func(reflect.Value)
	steps []step
}

// A step leads to a field or, without a name, to an item.
type step struct {
	name  string
	index int
}

func (w *walker) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			w.walk(v.Elem())
		}
	case reflect.Map:
		w.visit(v)
	case reflect.Slice:
		for i := range v.Len() {
			w.descend(step{index: i}, v.Index(i))
		}
	case reflect.Struct:
		w.visit(v)
		l := layoutOf(v.Type())
		for _, i := range l.nested {
			w.descend(step{l.names[i], -1}, v.Field(i))
		}
	}
}

func (w *walker) descend(s step, v reflect.Value) {
	w.steps = append(w.steps, s)
	w.walk(v)
	w.steps = w.steps[:len(w.steps)-1]
}

func (w *walker) path() (path *field.Path) {
	for _, s := range w.steps {
		if s.index >= 0 {
			path = path.Index(s.index)
		} else if s.name != "" {
			path = path.Child(s.name)
		}
	}
	return path
}
