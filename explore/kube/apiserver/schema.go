package apiserver

import (
	"context"
	"math"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celmodel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	crvalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	celcommon "k8s.io/apiserver/pkg/cel/common"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/utils/ptr"
)

// customSchema is the schema of one version of a custom kind. The work is done by the packages that
// a real server uses for it.
type customSchema struct {
	structure     *structural.Structural
	openAPI       *spec.Schema
	whole, status crvalidation.SchemaValidator
	// rules are compiled on first use, which takes a noticeable time. They are nil if there are none.
	rules func() *cel.Validator

	// passed holds hashes of what has passed a check. Checks are slow, and schedules repeat the same content.
	mu     sync.Mutex
	passed map[uint64]bool
}

func newCustomSchema(external *apiextensionsv1.JSONSchemaProps) (_ *customSchema, err error) {
	s, props := &customSchema{}, &apiextensions.JSONSchemaProps{}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(external, props, nil); err != nil {
		return nil, err
	}
	if s.structure, err = structural.NewStructural(props); err != nil {
		return nil, err
	}
	if errs := structural.ValidateStructural(nil, s.structure); len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	if err := defaulting.PruneDefaults(s.structure); err != nil {
		return nil, err
	}
	if s.whole, s.openAPI, err = crvalidation.NewSchemaValidator(props); err != nil {
		return nil, err
	}
	s.status = crvalidation.NewSchemaValidatorFromOpenAPI(ptr.To(s.openAPI.Properties["status"]))
	s.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(s.structure, true, celconfig.PerCallLimit) })
	return s, nil
}

// nullPolicy says what becomes of a member that is null, may not be, and has no default.
type nullPolicy int

const (
	pruneNulls nullPolicy = iota
	keepNulls             // for validation to refuse, as after a server-side apply
)

// coerce prunes and defaults an object's body in place, and returns the paths of what it pruned.
// Without a schema it drops nulls, as the schema generated from a Go type does.
func (s *customSchema) coerce(body map[string]any, nulls nullPolicy) (unknown []string, err error) {
	normalise(body, s == nil)
	if s == nil {
		return nil, nil
	}
	unknown = pruning.PruneWithOptions(body, s.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	if nulls == pruneNulls {
		defaulting.PruneNonNullableNullsWithoutDefaults(body, s.structure)
	}
	if err := objectmeta.Coerce(nil, body, s.structure, false, false); err != nil {
		return nil, err
	}
	defaulting.Default(body, s.structure)
	return unknown, nil
}

// normalise makes whole numbers integers: JSON does not tell 1.0 from 1, so neither may a comparison.
func normalise(value any, dropNulls bool) any {
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return int64(value)
		}
	case []any:
		for i, item := range value {
			value[i] = normalise(item, dropNulls)
		}
	case map[string]any:
		for name, member := range value {
			if normal := normalise(member, dropNulls); member == nil && dropNulls {
				delete(value, name)
			} else if _, isFloat := member.(float64); isFloat {
				value[name] = normal
			}
		}
	}
	return value
}

// defaults returns the body of an object that sets nothing.
func (s *customSchema) defaults() map[string]any {
	body := map[string]any{}
	defaulting.Default(body, s.structure)
	return body
}

// validate lets an update keep what was invalid before. It looks only at the status if that is all
// that the request can change.
func (s *customSchema) validate(d *draft, old *Object, statusOnly bool) field.ErrorList {
	// A schema sees no metadata but the name.
	name, now := hashOf([]any{d.meta.Name, d.meta.GenerateName, statusOnly}), sync.OnceValue(d.fields)
	content := combine(name, hashOf(d.body))
	errs := s.check(content, func() field.ErrorList { return s.validateShape(now(), nil, statusOnly) })
	if len(errs) > 0 && old != nil {
		errs = s.validateShape(now(), old.fields, statusOnly)
	}
	if len(errs) > 0 || s.rules() == nil {
		return errs
	}
	var before uint64
	if old != nil {
		before = hashOf(old.body())
	}
	return s.check(combine(content, before), func() (errs field.ErrorList) {
		var was any
		var options []cel.Option
		if old != nil {
			was, options = old.fields, []cel.Option{cel.WithRatcheting(s.correlate(now(), old.fields))}
		}
		// The caller's context could end the evaluation, and the answer must depend on the objects alone.
		errs, _ = s.rules().Validate(context.Background(), nil, s.structure, now(), was, celconfig.RuntimeCELCostBudget, options...)
		return errs
	})
}

// check runs validate unless it has passed for that hash.
func (s *customSchema) check(hash uint64, validate func() field.ErrorList) field.ErrorList {
	const most = 1 << 14
	s.mu.Lock()
	passed := s.passed[hash]
	s.mu.Unlock()
	if passed {
		return nil
	}
	errs := validate()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.passed) == most || s.passed == nil {
		s.passed = map[uint64]bool{}
	}
	s.passed[hash] = len(errs) == 0
	return errs
}

func (s *customSchema) correlate(now, was map[string]any) *celcommon.CorrelatedObject {
	return celcommon.NewCorrelatedObject(now, was, &celmodel.Structural{Structural: s.structure})
}

// validateShape applies all but the CEL rules. It forgives what is the same in was, which may be nil.
func (s *customSchema) validateShape(now, was map[string]any, statusOnly bool) (errs field.ErrorList) {
	path := field.NewPath("status")
	status, hasStatus := now["status"]
	switch {
	case !statusOnly && was == nil:
		errs = crvalidation.ValidateCustomResource(nil, now, s.whole)
	case !statusOnly:
		errs = crvalidation.ValidateCustomResourceUpdate(nil, now, was, s.whole, crvalidation.WithRatcheting(s.correlate(now, was)))
	case !hasStatus:
	case was == nil:
		errs = crvalidation.ValidateCustomResource(path, status, s.status)
	default:
		errs = crvalidation.ValidateCustomResourceUpdate(path, status, was["status"], s.status, crvalidation.WithRatcheting(s.correlate(now, was).Key("status")))
	}
	if !statusOnly {
		errs = append(errs, s.validateEmbedded(now)...)
	}
	return append(errs, listtype.ValidateListSetsAndMaps(nil, s.structure, now)...)
}

// validateEmbedded checks the metadata of embedded objects. The function takes a context in later versions.
func (s *customSchema) validateEmbedded(fields map[string]any) field.ErrorList {
	if validate, ok := any(objectmeta.Validate).(func(*field.Path, any, *structural.Structural, bool) field.ErrorList); ok {
		return validate(nil, fields, s.structure, false)
	}
	validate := any(objectmeta.Validate).(func(context.Context, *field.Path, any, *structural.Structural, bool) field.ErrorList)
	return validate(context.Background(), nil, fields, s.structure, false)
}
