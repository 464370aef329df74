//go:build conformance

package apiserver_test

import (
	"flag"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

var listDisagreements = flag.Bool("disagreements", false, "log each changed field on which the servers disagree")

// compareFields changes each sample in one field at a time, and sends it to both servers as a dry
// run: once to create it, and once to update the sample. They agree if both refuse it, or if both
// accept it and fill in the same defaults.
func compareFields(t *testing.T, real *cluster, server *apiserver.Server) {
	const space = "fields"
	real.createNamespace(t, space)
	_, ours := overHTTP(t, server)
	require.NoError(t, ours.Create(t.Context(), namespace(space)))
	counts := map[string]int{}
	for _, sample := range readSamples(t) {
		sample.SetNamespace(space)
		typed, err := server.Scheme().New(sample.GroupVersionKind())
		require.NoError(t, err)
		variants := variantsOf(sample, reflect.TypeOf(typed))
		compare := func(verb string, write func(client.Client, *unstructured.Unstructured) error) {
			for _, v := range variants {
				want, got := v.object.DeepCopy(), v.object.DeepCopy()
				wantErr, gotErr := write(real, want), write(ours, got)
				verdict, details := judgeVariant(want, got, wantErr, gotErr)
				counts[verdict]++
				if details != "" && (*listDisagreements || verdict == refusedWrongly) {
					t.Logf("%s: %s %s %s: %.300s", verdict, verb, sample.GetKind(), v.change, details)
				}
			}
		}
		compare("create", func(c client.Client, u *unstructured.Unstructured) error {
			return c.Create(t.Context(), u, client.DryRunAll)
		})

		stored := map[client.Client]*unstructured.Unstructured{real: sample.DeepCopy(), ours: sample.DeepCopy()}
		for c, u := range stored {
			require.NoError(t, c.Create(t.Context(), u), "the sample %s", sample.GetKind())
		}
		compare("update", func(c client.Client, u *unstructured.Unstructured) error {
			u.SetResourceVersion(stored[c].GetResourceVersion())
			if u.GetKind() == "Job" { // An update must repeat what the server generated.
				keepGenerated(u, stored[c])
			}
			return c.Update(t.Context(), u, client.DryRunAll)
		})
	}
	total := 0
	for _, verdict := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[verdict], verdict)
		total += counts[verdict]
	}
	share := float64(counts[bothAccept]+counts[bothRefuse]) / float64(total)
	caught := float64(counts[bothRefuse]) / float64(counts[bothRefuse]+counts[acceptedWrongly])
	t.Logf("%.1f%% of %d writes agree; we refuse %.1f%% of what the real server refuses", 100*share, total, 100*caught)
	assert.Greater(t, min(counts[bothAccept], counts[bothRefuse]), 2000)
	assert.GreaterOrEqual(t, min(share, caught), 0.95)
	assert.Zero(t, counts[refusedWrongly], "refusing a valid write would blame a correct controller")
}

const (
	bothAccept      = "both accept, with the same defaults"
	bothRefuse      = "both refuse"
	otherDefaults   = "other defaults"
	acceptedWrongly = "only we accept"
	refusedWrongly  = "only we refuse"
)

func judgeVariant(want, got *unstructured.Unstructured, wantErr, gotErr error) (verdict, details string) {
	switch {
	case wantErr != nil && gotErr != nil:
		return bothRefuse, ""
	case wantErr != nil:
		return acceptedWrongly, wantErr.Error()
	case gotErr != nil:
		return refusedWrongly, gotErr.Error()
	}
	normal := func(u *unstructured.Unstructured) any { return (&side{aliases: map[string]string{}}).normal(u) }
	if diff := cmp.Diff(normal(want), normal(got)); diff != "" {
		changed := regexp.MustCompile(`(?m)^[-+].*`).FindAllString(diff, -1)
		return otherDefaults, strings.Join(strings.Fields(strings.Join(changed, " ")), " ")
	}
	return bothAccept, ""
}

func keepGenerated(job, stored *unstructured.Unstructured) {
	for _, path := range [][]string{{"spec", "selector", "matchLabels"}, {"spec", "template", "metadata", "labels"}} {
		generated, _, _ := unstructured.NestedStringMap(stored.Object, path...)
		given, _, _ := unstructured.NestedStringMap(job.Object, path...)
		_ = unstructured.SetNestedStringMap(job.Object, labels.Merge(generated, given), path...)
	}
}

type variant struct {
	change string
	object *unstructured.Unstructured
}

// variantsOf removes each field of a sample, gives it each of a few odd values, and adds each
// field of the Go types that the sample leaves out.
func variantsOf(sample *unstructured.Unstructured, goType reflect.Type) []variant {
	variants := []variant{{"unchanged", sample.DeepCopy()}}
	var visit func(path string, value any, t reflect.Type, set func(any))
	try := func(path string, original any, set func(any), values ...any) {
		for _, value := range values {
			set(value)
			variants = append(variants, variant{fmt.Sprintf("%s=%.30v", path, fmt.Sprint(value)), sample.DeepCopy()})
		}
		set(original)
	}
	visit = func(path string, value any, t reflect.Type, set func(any)) {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		switch value := value.(type) {
		case map[string]any:
			for name, member := range membersOf(t, value) {
				at, held := path+"."+name, value[name]
				setMember := func(v any) {
					if value[name] = v; v == nil {
						delete(value, name)
					}
				}
				switch {
				case slices.Contains([]string{".apiVersion", ".kind", ".status", ".metadata.namespace"}, at):
				case held != nil:
					try(at, held, setMember, nil)
					visit(at, held, member, setMember)
				case !strings.HasSuffix(path, "metadata"):
					try(at, nil, setMember, oddValues(member)...)
				}
			}
		case []any:
			try(path, value, set, append(slices.Clone(value), value[0]))
			for i, item := range value {
				visit(fmt.Sprintf("%s[%d]", path, i), item, t.Elem(), func(v any) { value[i] = v })
			}
		default:
			try(path, value, set, oddValues(t)...)
		}
	}
	visit("", sample.Object, goType, nil)
	return variants
}

// membersOf yields the fields of a struct, or the keys of a map and one that is no valid name.
func membersOf(t reflect.Type, value map[string]any) iter.Seq2[string, reflect.Type] {
	return func(yield func(string, reflect.Type) bool) {
		if t.Kind() == reflect.Map {
			for _, key := range append(slices.Sorted(maps.Keys(value)), "Not a key!") {
				yield(key, t.Elem())
			}
			return
		}
		for _, f := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			inMetadata := len(f.Index) > 1 && t.Field(f.Index[0]).Name == "ObjectMeta"
			// The types are of a later Kubernetes than the server, and have fields behind feature gates.
			if name != "" && !inMetadata && !slices.Contains(gatedFields, name) && f.Type != reflect.TypeFor[*corev1.ImageVolumeSource]() {
				yield(name, f.Type)
			}
		}
	}
}

// gatedFields are dropped by a server of our version, and kept here.
var gatedFields = []string{"workloadRef", "hostnameOverride", "restartPolicyRules", "fileKeyRef", "podCertificate", "clusterTrustBundle", "stopSignal"}

func oddValues(t reflect.Type) []any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch t {
	case reflect.TypeFor[intstr.IntOrString]():
		return []any{int64(-1), int64(0), int64(70000), "150%", "Not valid!"}
	case reflect.TypeFor[apiresource.Quantity]():
		return []any{"-1", "0", "0.0005", "1Ti"}
	case reflect.TypeFor[[]byte]():
		return []any{""}
	}
	switch t.Kind() {
	case reflect.String:
		return []any{"", "other", "Not valid!", "/a/../b", strings.Repeat("long", 70)}
	case reflect.Bool:
		return []any{true, false}
	case reflect.Int32, reflect.Int64:
		return []any{int64(-1), int64(0), int64(3), int64(70000)}
	case reflect.Slice:
		return []any{oddValues(t.Elem())[:1]}
	}
	return []any{map[string]any{}}
}
