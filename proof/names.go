package proof

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kcfgtool/kcfgtool/kcfg"
)

// NodeNamed reads a node's name as a user gives it: an id, or @alias. It does not look whether the id is in use.
func (p *Proof) NodeNamed(name string) (kcfg.NodeID, error) {
	name = strings.TrimSpace(name)
	number, err := strconv.Atoi(name)
	id, known := kcfg.NodeID(number), err == nil
	if alias, isAlias := strings.CutPrefix(name, "@"); isAlias && p.Graph != nil {
		id, known = p.Graph.Aliases[alias]
	}
	if !known {
		return 0, fmt.Errorf("%q is neither a node's id nor an @alias of %q", name, p.ID)
	}
	return id, nil
}
