package kube

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/builtin"
	"github.com/kcfgtool/kcfgtool/term"
)

var (
	serverFields   = []string{"metadata.resourceVersion", "metadata.managedFields", "metadata.creationTimestamp", "metadata.generation"}
	conditionTimes = []string{"lastTransitionTime", "lastUpdateTime", "lastProbeTime", "lastHeartbeatTime"}
)

// Clocks and resourceVersions differ from run to run of any cluster. The explorer's
// start in 2000 and near 10,000,000,000, so their values can be told from a user's.
var (
	clockTime     = regexp.MustCompile(`\b(199|200|201)\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?`)
	storedVersion = regexp.MustCompile(`\b(999999999\d|1000\d{7})\b`)
	unixTime      = regexp.MustCompile(`\b9(4[6-9]|[5-7]\d)\d{6}\b`)
)

func maskCounters(text string) string {
	digits := 0
	if !strings.ContainsFunc(text, func(r rune) bool {
		if digits++; r < '0' || r > '9' {
			digits = 0
		}
		return digits == 4
	}) {
		return text // as most are, and regular expressions are slow
	}
	text = clockTime.ReplaceAllLiteralString(text, "(a time)")
	text = storedVersion.ReplaceAllLiteralString(text, "(a resourceVersion)")
	return unixTime.ReplaceAllLiteralString(text, "(a time)")
}

// A rewriter copies an object without some of its fields, and with some texts replaced.
type rewriter struct {
	drop func(field, name string) bool
	// rename applies to keys and values. If it is nil, lists keep their order too.
	rename func(string) string
	of     *apiserver.Object
}

func (r *rewriter) copy(path []string, value any) any {
	switch value := value.(type) {
	case string:
		if r.rename != nil {
			return maskCounters(r.rename(value))
		}
	case int64:
		if text := strconv.FormatInt(value, 10); r.rename != nil && unixTime.MatchString(text) {
			return maskCounters(text)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = r.copy(path, item)
		}
		if r.rename != nil && len(items) > 1 && r.of.IsUnordered(path) {
			slices.SortFunc(items, func(a, b any) int { return strings.Compare(sortKey(a), sortKey(b)) })
		}
		return items
	case map[string]any:
		return r.copyFields(path, value)
	}
	return value
}

// sortKey begins with what identifies an item, so that the items of two outcomes line up.
func sortKey(item any) string {
	fields, _ := item.(map[string]any)
	return fmt.Sprint(fields["type"], fields["name"], item)
}

func (r *rewriter) copyFields(path []string, value map[string]any) map[string]any {
	fields := make(map[string]any, len(value))
	for name, v := range value {
		switch child := append(slices.Clip(path), name); {
		case r.drop(strings.Join(child, "."), name):
		case name == "observedGeneration" && child[0] != "spec":
			fields[name] = "not the generation"
			if v == metadataOf(r.of.Fields())["generation"] {
				fields[name] = "the generation"
			}
		case r.rename != nil:
			fields[r.rename(name)] = r.copy(child, v)
		default:
			fields[name] = r.copy(child, v)
		}
	}
	return fields
}

func (r rewriter) object(o *apiserver.Object) map[string]any {
	r.of = o
	return r.copyFields(nil, o.Fields())
}

// inspect finds the objects of an outcome whose deletion has begun.
func (c *catalog) inspect(objects explore.Objects) (findings []explore.Finding) {
	for _, key := range objects.Keys() {
		if meta := c.object(objects[key]).Meta(); meta.DeletionTimestamp != nil {
			message := fmt.Sprintf("%s is being deleted, and nothing removes its finalizers %q", key, meta.Finalizers)
			if len(meta.Finalizers) == 0 {
				message = fmt.Sprintf("%s is being deleted, and nothing finishes that", key)
			}
			findings = append(findings, explore.Finding{Problem: explore.Terminating, Message: message})
		}
	}
	return findings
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
	}.object(o))
}

// essences holds canonical objects for one version of the renaming. The outcomes of a search share most of them.
type essences struct {
	sync.Mutex
	version string
	of      map[*apiserver.Object]explore.Object
}

// canonical drops what the server stamps on objects, masks times, sorts unordered lists, and renames uids and generated names.
func (c *catalog) canonical(objects explore.Objects, ignore []string) explore.Objects {
	var all []*apiserver.Object
	for _, key := range objects.Keys() {
		if o := c.object(objects[key]); !builtin.IsHistory(o.Fields()) {
			all = append(all, o)
		}
	}
	rename, version := c.renameGenerated(all, func(o *apiserver.Object, rename func(string) string) uint64 { return essence(o, rename, ignore).Hash() })
	c.essences.Lock()
	defer c.essences.Unlock()
	if version += "\x00" + strings.Join(ignore, "\x00"); c.essences.version != version {
		c.essences.version, c.essences.of = version, map[*apiserver.Object]explore.Object{}
	}
	canonical := make(explore.Objects, len(all))
	for _, o := range all {
		e, known := c.essences.of[o]
		if !known {
			e = explore.Object{Key: keyOf(o.Key()), Value: essence(o, rename, ignore)}
			e.Key.Name = rename(e.Key.Name)
			c.essences.of[o] = e
		}
		canonical[e.Key] = e.Value
	}
	return canonical
}

func essence(o *apiserver.Object, rename func(string) string, ignore []string) *term.Term {
	kind := o.Key().Kind.Kind
	fields := rewriter{rename: rename, drop: func(field, name string) bool {
		return slices.Contains(serverFields, field) || slices.Contains(builtin.HistoryFields, field) ||
			slices.Contains(conditionTimes, name) && strings.HasPrefix(field, "status.") && strings.HasSuffix(field, "onditions."+name) ||
			slices.Contains(ignore, field) || len(ignore) > 0 && slices.Contains(ignore, kind+":"+field)
	}}.object(o)
	if metadata := metadataOf(fields); metadata["deletionTimestamp"] != nil {
		metadata["deletionTimestamp"] = "(set)"
	}
	return explore.Encode(fields)
}
