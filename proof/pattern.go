package proof

import (
	"regexp"
	"strings"
)

// Pattern picks proofs by their ids, as Kontrol's --match-test does: it is a
// regular expression in which the brackets of a signature, ( ) [ ], stand for
// themselves. If it ends in :VERSION it picks only that version.
type Pattern struct {
	anywhere, whole *regexp.Regexp
	// version is -1 for any.
	version int
}

var bracketOrEscape = regexp.MustCompile(`\\.|[][()]`)

// NewPattern reads a pattern. A pasted name always matches itself, even with a $ in it.
func NewPattern(text string) Pattern {
	p := Pattern{version: -1}
	if versioned.MatchString(text) {
		text, p.version = SplitVersion(text)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	either := regexp.QuoteMeta(text)
	escaped := bracketOrEscape.ReplaceAllStringFunc(text, func(s string) string { return `\` + strings.TrimPrefix(s, `\`) })
	if _, err := regexp.Compile("(?:" + escaped + ")"); err == nil {
		either += "|" + escaped
	}
	p.anywhere, p.whole = regexp.MustCompile(either), regexp.MustCompile(`(?:^|[%.])(?:`+either+`)(?:$|\()`)
	return p
}

// Matches reports whether the pattern occurs in the name of the test.
func (p Pattern) Matches(id string) bool { return p.finds(p.anywhere, id) }

// Names is Matches for whole names only: "test_a" names "test%T.test_a(uint8):0",
// and not "test%T.test_ab():0".
func (p Pattern) Names(id string) bool { return p.finds(p.whole, id) }

func (p Pattern) finds(expression *regexp.Regexp, id string) bool {
	test, version := SplitVersion(id)
	return expression.MatchString(test) && (p.version < 0 || p.version == version)
}
