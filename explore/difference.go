package explore

import (
	"maps"
	"slices"
	"strings"

	"github.com/kcfgtool/kcfgtool/internal/termdiff"
	"github.com/kcfgtool/kcfgtool/term"
)

func differences(outcomes []Outcome) []Difference {
	all := Objects{}
	for _, o := range outcomes {
		maps.Copy(all, o.canonical)
	}
	var found []Difference
	for _, key := range all.Keys() {
		values := make([]*term.Term, len(outcomes))
		for i, o := range outcomes {
			values[i] = o.canonical[key]
		}
		found = append(found, differ(key, values)...)
	}
	return found
}

// differ returns the fields in which versions of an object disagree.
func differ(key Key, versions []*term.Term) (found []Difference) {
	if slices.Contains(versions, nil) && slices.ContainsFunc(versions, func(t *term.Term) bool { return t != nil }) {
		return []Difference{{Key: key, Values: versions}}
	}
	for _, d := range termdiff.New(nil).Compare(versions...) {
		var field strings.Builder
		for _, f := range d.Path {
			if f.Kind != termdiff.Item && field.Len() > 0 {
				field.WriteByte('.')
			}
			field.WriteString(f.Name)
		}
		found = append(found, Difference{key, field.String(), d.Values})
	}
	return found
}

func changedFields(changes []Change) (fields []string) {
	for _, c := range changes {
		for _, d := range differ(c.Key, []*term.Term{c.Old, c.New}) {
			fields = append(fields, d.place())
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}
