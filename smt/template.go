package smt

import (
	"regexp"
	"strconv"
	"strings"
)

var hookWord = regexp.MustCompile(`^(ite|and|or|not|xor|=>|=|distinct|<=?|>=?|\+|-|\*|div|mod|abs|true|false|\d+|#[1-9])$`)

// hookTemplate returns an smt-hook as a template, or "" unless it is one balanced
// expression of integer arithmetic. That leaves out ^, which is real in Z3.
func hookTemplate(hook string, arity int) string {
	if arity > 9 || hook == "" {
		return ""
	}
	if !strings.Contains(hook, "(") && arity > 0 && !strings.HasPrefix(hook, "#") {
		for i := range arity {
			hook += " #" + strconv.Itoa(i+1)
		}
		hook = "(" + hook + ")"
	}
	words, depth := tokenize(hook), 0
	for i, word := range words {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case !hookWord.MatchString(word), word[0] == '#' && int(word[1]-'0') > arity:
			return ""
		}
		if (depth == 0) != (i == len(words)-1) || depth < 0 {
			return ""
		}
	}
	return hook
}

func tokenize(expression string) []string {
	return strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(expression))
}

func fill(template string, args ...string) string {
	var b strings.Builder
	for {
		text, rest, found := strings.Cut(template, "#")
		b.WriteString(text)
		if !found {
			return b.String()
		}
		b.WriteString(args[rest[0]-'1'])
		template = rest[1:]
	}
}
