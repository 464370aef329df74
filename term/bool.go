package term

import "slices"

// If returns #if test #then a #else b #fi, at a sort that may be empty. Like every K
// symbol, it is undefined if any part is.
func If(sort Sort, test, a, b *Term) *Term {
	if sort == "" {
		return Apply("ite", test, a, b)
	}
	return ApplyAt("ite", []Sort{sort}, test, a, b)
}

// IsIf reports whether the term is an #if.
func (t *Term) IsIf() bool { return t.Is("ite", 3) }

// NotBool returns the negation of a term of sort Bool, without a double negation.
func NotBool(t *Term) *Term {
	if t.Is("notBool_", 1) {
		return t.args[0]
	}
	return Apply("notBool_", t)
}

// AsBool returns a term of sort Bool that is true where a predicate holds, provided
// that the terms in it are defined. It returns nil for #Ceil and for quantifiers.
func AsBool(pred *Term) *Term {
	args := pred.args
	switch {
	case pred.IsTop():
		return True
	case pred.IsBottom():
		return False
	case pred.Is("#Equals", 2):
		return equalityAsBool(args[0], args[1], len(pred.params) > 0 && pred.params[0] == SortInt)
	}
	label, isConnective := boolConnectives[pred.name]
	if !isConnective || !pred.Is("#Not", 1) && !pred.Is(pred.name, 2) {
		return nil
	}
	if args = Each(args, AsBool); slices.Contains(args, nil) {
		return nil
	}
	if len(args) == 1 {
		return NotBool(args[0])
	}
	return Apply(label, args...)
}

var boolConnectives = map[string]string{"#Not": "notBool_", "#And": "_andBool_", "#Or": "_orBool_", "#Implies": "_impliesBool_"}

func equalityAsBool(a, b *Term, atInt bool) *Term {
	switch {
	case a == True:
		return b
	case b == True:
		return a
	case a == False:
		return NotBool(b)
	case b == False:
		return NotBool(a)
	case atInt || a.sort == SortInt && b.sort == SortInt:
		return Apply("_==Int_", a, b)
	}
	return Apply("_==K_", a, b)
}
