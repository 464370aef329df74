package apiserver

import (
	"reflect"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/utils/ptr"
)

// IsUnordered reports whether the list at a path, which has no indexes, is a map or a set: by the
// schema of the object's CustomResourceDefinition, or by the merge key in a built-in kind's Go type.
// Finalizers, owners and conditions always are. Containers and env never are, since their order has an effect.
func (o *Object) IsUnordered(path []string) bool {
	switch last := path[len(path)-1]; {
	case path[0] == "metadata", path[0] == "status" && last == "conditions":
		return true
	case last == "containers", last == "initContainers", last == "env":
		return false
	case o.kind.schema != nil:
		listType := ptr.Deref(schemaAt(o.kind.schema.structure, path).XListType, "")
		return listType == "map" || listType == "set"
	}
	return o.kind.goType != nil && strings.Contains(tagAt(o.kind.goType, path).Get("patchStrategy"), "merge")
}

func schemaAt(s *structural.Structural, path []string) *structural.Structural {
	for _, name := range path {
		for s.Items != nil {
			s = s.Items
		}
		if property, found := s.Properties[name]; found {
			s = &property
		} else if s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil {
			s = s.AdditionalProperties.Structural
		} else {
			return &structural.Structural{}
		}
	}
	return s
}

func tagAt(t reflect.Type, path []string) (tag reflect.StructTag) {
	for _, name := range path {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		switch t.Kind() {
		case reflect.Map:
			t, tag = t.Elem(), ""
		case reflect.Struct:
			fields := reflect.VisibleFields(t)
			i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return strings.HasPrefix(f.Tag.Get("json")+",", name+",") })
			if i < 0 {
				return ""
			}
			t, tag = fields[i].Type, fields[i].Tag
		default:
			return ""
		}
	}
	return tag
}
