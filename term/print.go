package term

import "strings"

// String returns the term on one line, in K syntax as far as its labels show it.
func (t *Term) String() string {
	args := make([]string, len(t.args))
	for i, arg := range t.args {
		args[i] = arg.String()
	}
	switch {
	case t.kind == KToken || t.kind == KVariable:
		return t.name
	case t.kind == KSequence:
		return strings.Join(append(args, ".K"), " ~> ")
	case t.Is("#Equals", 2) && t.args[0] == True:
		return args[1]
	case len(args) == 2 && len(t.name) > 2 && t.name[0] == '_' && strings.HasSuffix(t.name, "_"):
		return args[0] + " " + strings.Trim(t.name, "_") + " " + args[1]
	}
	return t.name + "(" + strings.Join(args, ", ") + ")"
}
