package builtin

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Validate returns what a real server would refuse in a defaulted object, its own metadata and
// status aside. Old is the stored object, or nil. Neither is changed.
func Validate(obj, old runtime.Object) field.ErrorList {
	c := &checker{old: old}
	c.visit = func(v reflect.Value) {
		for _, check := range checks[v.Type()] {
			check(c, v)
		}
	}
	c.walk(reflect.ValueOf(obj))
	return c.errs
}

type checker struct {
	walker
	old  runtime.Object
	errs field.ErrorList
	// claims names a StatefulSet's claim templates, which its containers may mount.
	claims        []string
	inStatefulSet bool
}

// refuse reports a field of the struct that is being visited.
func (c *checker) refuse(name, problem string) {
	path := c.path()
	if name != "" {
		path = path.Child(name)
	}
	c.errs = append(c.errs, field.Invalid(path, field.OmitValueType{}, problem))
}

func (c *checker) refuseIf(wrong bool, name, problem string) {
	if wrong {
		c.refuse(name, problem)
	}
}

// apply holds one value to rules.
func (c *checker) apply(name string, value any, rules ...rule) {
	if problem := all(rules...)(reflect.ValueOf(value)); problem != "" {
		c.refuse(name, problem)
	}
}

// frozen refuses a change.
func (c *checker) frozen(name string, was, now any) {
	c.refuseIf(!equality.Semantic.DeepEqual(was, now), name, "field is immutable")
}

var checks = map[reflect.Type][]func(*checker, reflect.Value){}

// check registers a check of every T.
func check[T any](f func(*checker, *T)) {
	t := reflect.TypeFor[T]()
	checks[t] = append(checks[t], func(c *checker, v reflect.Value) { f(c, v.Addr().Interface().(*T)) })
}

// checkUpdate registers a check of a kind's updates.
func checkUpdate[T any](f func(c *checker, was, now *T)) {
	check(func(c *checker, now *T) {
		if was, ok := any(c.old).(*T); ok && len(c.steps) == 0 {
			f(c, was, now)
		}
	})
}

// rules gives the rule of each field. A key is one JSON name, or several with spaces between.
type rules map[string]rule

// fields registers rules for the fields of every T.
func fields[T any](table rules) {
	t := reflect.TypeFor[T]()
	for _, names := range slices.Sorted(maps.Keys(table)) {
		for _, name := range strings.Fields(names) {
			i, holds := fieldIndex(t, name), table[names]
			checks[t] = append(checks[t], func(c *checker, v reflect.Value) {
				if problem := holds(v.Field(i)); problem != "" {
					c.refuse(name, problem)
				}
			})
		}
	}
}

func fieldIndex(t reflect.Type, name string) int {
	i := slices.Index(layoutOf(t).names, name)
	if i < 0 {
		panic(fmt.Sprintf("%v has no field %s", t, name))
	}
	return i
}

// union registers that exactly one pointer of every T is set, apart from the named ones.
func union[T any](apart ...string) {
	check(func(c *checker, x *T) {
		c.refuseIf(alternatives(x, apart...) != 1, "", "exactly one of its alternatives must be set")
	})
}

// alternatives counts the pointers that are set in a struct, apart from the named ones.
func alternatives(x any, apart ...string) (set int) {
	v := reflect.ValueOf(x).Elem()
	for i, name := range layoutOf(v.Type()).names {
		if f := v.Field(i); f.Kind() == reflect.Pointer && !f.IsNil() && !slices.Contains(apart, name) {
			set++
		}
	}
	return set
}
