package kube

import (
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/term"
)

var (
	serverFields   = []string{"metadata.resourceVersion", "metadata.managedFields", "metadata.creationTimestamp", "metadata.generation"}
	conditionTimes = []string{"lastTransitionTime", "lastUpdateTime", "lastProbeTime", "lastHeartbeatTime"}
)

// A rewriter copies an object without some of its fields, and with some names replaced.
type rewriter struct {
	drop       func(field, name string) bool
	rename     func(string) string
	generation any
}

func (r *rewriter) copy(field string, value any) any {
	switch value := value.(type) {
	case string:
		return r.rename(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = r.copy(field, item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, v := range value {
			switch child := strings.TrimPrefix(field+"."+name, "."); {
			case r.drop(child, name):
			case name == "observedGeneration" && !strings.HasPrefix(child, "spec."):
				fields[name] = "not the generation"
				if v == r.generation {
					fields[name] = "the generation"
				}
			default:
				fields[r.rename(name)] = r.copy(child, v)
			}
		}
		return fields
	}
	return value
}

func (r rewriter) object(o *apiserver.Object) map[string]any {
	r.generation = metadataOf(o.Fields())["generation"]
	return r.copy("", o.Fields()).(map[string]any)
}

// shape is an object but for its generation.
func (c *catalog) shape(value *term.Term) *term.Term {
	o := c.object(value)
	if metadataOf(o.Fields())["generation"] == nil {
		return value
	}
	return explore.Encode(rewriter{
		drop: func(field, _ string) bool {
			return field == "metadata.generation" || field == "metadata.resourceVersion"
		},
		rename: func(s string) string { return s },
	}.object(o))
}

// canonical drops what the server stamps on objects, and respells uids and generated names.
func (c *catalog) canonical(objects explore.Objects, ignore []string) explore.Objects {
	var all []*apiserver.Object
	for _, key := range objects.Keys() {
		all = append(all, c.object(objects[key]))
	}
	rename := c.respell(all, func(o *apiserver.Object, rename func(string) string) uint64 { return essence(o, rename, ignore).Hash() })
	canonical := explore.Objects{}
	for _, o := range all {
		key := keyOf(o.Key())
		key.Name = rename(key.Name)
		canonical[key] = essence(o, rename, ignore)
	}
	return canonical
}

func essence(o *apiserver.Object, rename func(string) string, ignore []string) *term.Term {
	kind := o.Key().Kind.Kind
	fields := rewriter{rename: rename, drop: func(field, name string) bool {
		return slices.Contains(serverFields, field) ||
			slices.Contains(conditionTimes, name) && strings.HasPrefix(field, "status.") && strings.HasSuffix(field, "onditions."+name) ||
			slices.Contains(ignore, field) || len(ignore) > 0 && slices.Contains(ignore, kind+":"+field)
	}}.object(o)
	if metadata := metadataOf(fields); metadata["deletionTimestamp"] != nil {
		metadata["deletionTimestamp"] = "(set)"
	}
	return explore.Encode(fields)
}
