package proof

import (
	"encoding/json"
	"reflect"
)

// SameClaim reports whether two proofs without a graph state the same implication.
func (p *Proof) SameClaim(other *Proof) bool {
	for _, key := range []string{"antecedent", "consequent"} {
		var mine, theirs any
		if json.Unmarshal(p.carried[key], &mine) != nil || json.Unmarshal(other.carried[key], &theirs) != nil ||
			!reflect.DeepEqual(mine, theirs) {
			return false
		}
	}
	return p.kind == other.kind
}
