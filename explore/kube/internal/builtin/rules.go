package builtin

import (
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/api/validation/path"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A rule returns what is wrong with a field's value, or "". All but required accept one that is not set.
type rule func(reflect.Value) string

func isUnset(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return v.IsZero()
}

func required(v reflect.Value) string {
	if isUnset(v) || v.Kind() == reflect.Pointer && v.Elem().Kind() == reflect.String && v.Elem().Len() == 0 {
		return "a value is required"
	}
	return ""
}

func forbidden(v reflect.Value) string { return unless(isUnset(v), "it may not be set here") }

func unless(holds bool, problem string) string {
	if holds {
		return ""
	}
	return problem
}

func all(rules ...rule) rule {
	return func(v reflect.Value) string {
		for _, holds := range rules {
			if problem := holds(v); problem != "" {
				return problem
			}
		}
		return ""
	}
}

func need(rules ...rule) rule { return all(required, all(rules...)) }

// on makes a rule for values of one type, or pointers to it.
func on[T any](problem func(T) string) rule {
	return func(v reflect.Value) string {
		if isUnset(v) {
			return ""
		}
		return problem(reflect.Indirect(v).Interface().(T))
	}
}

func text(problems func(string) []string) rule {
	return func(v reflect.Value) string {
		if isUnset(v) {
			return ""
		}
		value := reflect.Indirect(v).String()
		if found := problems(value); len(found) > 0 {
			return fmt.Sprintf("%q: %s", value, found[0])
		}
		return ""
	}
}

func textThat(holds func(string) bool, problem string) rule {
	return text(func(value string) []string {
		if holds(value) {
			return nil
		}
		return []string{problem}
	})
}

// oneOf takes the values with spaces between.
func oneOf(values string) rule {
	allowed := strings.Fields(values)
	return textThat(func(value string) bool { return slices.Contains(allowed, value) }, "must be one of "+strings.Join(allowed, ", "))
}

// orEmpty lets a pointer to an empty text through.
func orEmpty(holds rule) rule {
	return func(v reflect.Value) string {
		if required(v) != "" {
			return ""
		}
		return holds(v)
	}
}

func between(least, most int64) rule {
	return func(v reflect.Value) string {
		if isUnset(v) {
			return ""
		}
		if n := reflect.Indirect(v).Int(); n < least || n > most {
			return fmt.Sprintf("%d is not between %d and %d", n, least, most)
		}
		return ""
	}
}

func each(rules ...rule) rule {
	holds := all(rules...)
	return func(v reflect.Value) string {
		for i := range v.Len() {
			if problem := holds(v.Index(i)); problem != "" {
				return fmt.Sprintf("item %d: %s", i, problem)
			}
		}
		return ""
	}
}

// distinct refuses two items that agree in the named Go fields or, with no names, altogether.
func distinct(names ...string) rule {
	return func(v reflect.Value) string {
		if v.Len() < 2 {
			return ""
		}
		seen := map[string]bool{}
		for i := range v.Len() {
			var identity []any
			for _, name := range names {
				identity = append(identity, v.Index(i).FieldByName(name).Interface())
			}
			if len(names) == 0 {
				identity = append(identity, v.Index(i).Interface())
			}
			key := fmt.Sprint(identity)
			if seen[key] {
				return "two items have " + key
			}
			seen[key] = true
		}
		return ""
	}
}

func first(errs field.ErrorList) string {
	if len(errs) == 0 {
		return ""
	}
	return slices.MinFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) }).ErrorBody()
}

func isClean(path string) bool { return !slices.Contains(strings.Split(path, "/"), "..") }

// amount is a number of Pods, or a percentage of them up to most.
func amount(most int) rule {
	return on(func(v intstr.IntOrString) string {
		n, err := intstr.GetScaledValueFromIntOrPercent(&v, 100, false)
		isPercent := v.Type == intstr.String
		return unless(err == nil && n >= 0 && (!isPercent || n <= most && len(utilvalidation.IsValidPercent(v.StrVal)) == 0), "must be a count or a percentage in range")
	})
}

func isNone(v *intstr.IntOrString) bool {
	n, _ := intstr.GetScaledValueFromIntOrPercent(v, 100, false)
	return n == 0
}

var (
	dnsLabel   = text(utilvalidation.IsDNS1123Label)
	subdomain  = text(utilvalidation.IsDNS1123Subdomain)
	qualified  = text(utilvalidation.IsQualifiedName)
	labelValue = text(utilvalidation.IsValidLabelValue)
	dataKey    = text(utilvalidation.IsConfigMapKey)
	portName   = text(utilvalidation.IsValidPortName)
	segment    = text(path.IsValidPathSegmentName)
	protocol   = oneOf("TCP UDP SCTP")
	address    = textThat(func(s string) bool { _, err := netip.ParseAddr(s); return err == nil }, "must be an IP address")
	network    = textThat(func(s string) bool { _, err := netip.ParsePrefix(strings.TrimSpace(s)); return err == nil }, "must be a CIDR")
	relative   = textThat(func(s string) bool { return isClean(s) && !strings.HasPrefix(s, "/") }, "must be a relative path with no '..'")
	fileName   = all(relative, textThat(func(s string) bool { return !strings.HasPrefix(s, "..") }, "must not start with '..'"))

	nonNegative = between(0, math.MaxInt64)
	positive    = between(1, math.MaxInt64)
	port        = between(1, 65535)
	fileMode    = between(0, 0o777)
	userID      = between(0, math.MaxInt32)

	portOrName = on(func(v intstr.IntOrString) string {
		if v.Type == intstr.String {
			return need(portName)(reflect.ValueOf(v.StrVal))
		}
		return need(port)(reflect.ValueOf(v.IntVal))
	})
	labelSet = on(func(set map[string]string) string { return first(metav1validation.ValidateLabels(set, nil)) })
	dataKeys = rule(func(v reflect.Value) string {
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			if problem := need(dataKey)(key); problem != "" {
				return problem
			}
		}
		return ""
	})
	templateMetadata = on(func(m metav1.ObjectMeta) string {
		return first(append(metav1validation.ValidateLabels(m.Labels, nil), validation.ValidateAnnotations(m.Annotations, nil)...))
	})
)

func init() {
	check(func(c *checker, selector *metav1.LabelSelector) {
		problem := first(metav1validation.ValidateLabelSelector(selector, metav1validation.LabelSelectorValidationOptions{}, nil))
		c.refuseIf(problem != "", "", problem)
	})
}
