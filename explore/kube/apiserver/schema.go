package apiserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// customSchema is the OpenAPI schema of one version of a custom kind.
type customSchema struct {
	openAPI *spec.Schema
	root    *shape
}

// shape is the part of a schema that prunes and defaults a value, and keys a list.
// A nil shape describes nothing and keeps everything.
type shape struct {
	Properties map[string]*shape `json:"properties"`
	Items      *shape            `json:"items"`
	Values     *shape            `json:"additionalProperties"`
	Default    any               `json:"default"`
	Nullable   bool              `json:"nullable"`
	Open       bool              `json:"x-kubernetes-preserve-unknown-fields"`
	Embedded   bool              `json:"x-kubernetes-embedded-resource"`
	ListType   string            `json:"x-kubernetes-list-type"`
	Reference  string            `json:"$ref"`
	ListKeys   []string          `json:"x-kubernetes-list-map-keys"`
}

// UnmarshalJSON also reads the boolean that additionalProperties may be.
func (s *shape) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &s.Open) == nil {
		return nil
	}
	type plain shape
	if err := utiljson.Unmarshal(data, (*plain)(s)); err != nil {
		return err
	}
	if s.Reference != "" {
		return errors.New("a CustomResourceDefinition may not use $ref")
	}
	for name, property := range s.Properties {
		if property == nil {
			return fmt.Errorf("the property %s is null", name)
		}
	}
	return nil
}

func newCustomSchema(data []byte) (*customSchema, error) {
	s := &customSchema{}
	if err := errors.Join(json.Unmarshal(data, &s.openAPI), json.Unmarshal(data, &s.root)); err != nil {
		return nil, err
	}
	delete(s.root.Properties, "metadata")
	return s, nil
}

// nullPolicy says what becomes of a member that is null and has no default.
type nullPolicy int

const (
	pruneNulls   nullPolicy = iota // dropped, if the schema describes it and does not allow null
	keepNulls                      // kept for validation to refuse, as after a server-side apply
	dropAllNulls                   // dropped, as by the schema generated from a Go type
)

// coerce prunes and defaults an object's body in place.
func (s *customSchema) coerce(body map[string]any, nulls nullPolicy) {
	if s == nil {
		(*shape)(nil).coerce(body, dropAllNulls)
	} else {
		s.root.coerce(body, nulls)
	}
}

func (s *shape) coerce(value any, nulls nullPolicy) any {
	switch value := value.(type) {
	case float64:
		// JSON does not tell 1.0 from 1, so neither may a comparison.
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return int64(value)
		}
	case []any:
		var items *shape
		if s != nil {
			items = s.Items
		}
		for i, item := range value {
			value[i] = items.coerce(item, nulls)
		}
	case map[string]any:
		s.coerceMembers(value, nulls)
	}
	return value
}

func (s *shape) coerceMembers(object map[string]any, nulls nullPolicy) {
	if s != nil {
		for name, property := range s.Properties {
			if value, found := object[name]; property.Default != nil && (!found || value == nil && !property.Nullable) {
				object[name] = runtime.DeepCopyJSONValue(property.Default)
			}
		}
	}
	for name, value := range object {
		member, known := s.member(name)
		if !known || value == nil && (nulls == dropAllNulls || nulls == pruneNulls && member != nil && !member.Nullable) {
			delete(object, name)
		} else {
			object[name] = member.coerce(value, nulls)
		}
	}
}

func (s *shape) member(name string) (member *shape, known bool) {
	switch {
	case s == nil, s.Embedded && (name == "apiVersion" || name == "kind" || name == "metadata"):
		return nil, true
	case s.Properties[name] != nil:
		return s.Properties[name], true
	}
	return s.Values, s.Values != nil || s.Open
}

// validate looks only at the status if that is all that the request can change, as a real server does.
func (s *customSchema) validate(d *draft, statusOnly bool) field.ErrorList {
	if s == nil {
		return nil
	}
	openAPI, fields := s.openAPI, d.fields()
	if statusOnly {
		openAPI = new(spec.Schema).SetProperty("status", s.openAPI.Properties["status"])
		maps.DeleteFunc(fields, func(name string, _ any) bool { return name != "status" })
	}
	errs := s.root.duplicates(fields, nil)
	for _, err := range validate.NewSchemaValidator(openAPI, nil, "", strfmt.Default).Validate(fields).Errors {
		place := ""
		var violation *openapierrors.Validation
		if errors.As(err, &violation) {
			place = strings.TrimPrefix(violation.Name, ".")
		}
		errs = append(errs, field.Invalid(field.NewPath(place), field.OmitValueType{}, err.Error()))
	}
	return errs
}

// duplicates finds repeated items in lists that are sets or maps.
func (s *shape) duplicates(value any, path *field.Path) (errs field.ErrorList) {
	if s == nil {
		return nil
	}
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			member, _ := s.member(name)
			errs = append(errs, member.duplicates(child, path.Child(name))...)
		}
	case []any:
		seen := map[string]bool{}
		for i, item := range value {
			errs = append(errs, s.Items.duplicates(item, path.Index(i))...)
			if s.ListType != "set" && s.ListType != "map" {
				continue
			}
			identity := item
			if object, ok := item.(map[string]any); ok && s.ListType == "map" {
				var key []any
				for _, name := range s.ListKeys {
					key = append(key, object[name])
				}
				identity = key
			}
			text := fmt.Sprintf("%#v", identity)
			if seen[text] {
				errs = append(errs, field.Duplicate(path.Index(i), identity))
			}
			seen[text] = true
		}
	}
	return errs
}
