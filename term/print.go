package term

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// String returns the term on one line, in K syntax as far as its labels show it.
// It stops after 64 KiB: a shared term can be exponentially long.
func (t *Term) String() string { return (&Printer{MaxLen: 64 << 10}).Line(t) }

// Brief is String for messages: it cuts long tokens, and returns at most maxLen
// characters, of which the last is "…" if any are left out.
func (t *Term) Brief(maxLen int) string {
	return (&Printer{MaxToken: LongToken, MaxLen: max(maxLen, 1)}).Line(t)
}

// LongToken is a length at which to cut tokens. It leaves 256-bit integers whole.
const LongToken = 80

// Printer writes terms in K syntax, with control characters escaped. The zero
// value is ready, and cuts nothing. It is not safe for concurrent use.
// Of its settings, only MaxLen may change between calls of Line.
type Printer struct {
	// Syntax, if set, gives the productions of a definition's labels.
	Syntax Syntax
	// MaxToken and MaxLen, if positive, limit the characters of a token and of a line.
	MaxToken, MaxLen int
	// Source asks for text that K parses: variables have sorts, #Equals is always
	// spelled out, and a label with no known syntax is quoted.
	Source bool

	notations map[labelUse]*notation
	longLines map[placement]string
	out       []byte
}

// Line returns the term on one line.
func (p *Printer) Line(t *Term) string { return p.line(t, anyLevel) }

// Conjunct is Line for an operand of andBool or #And.
func (p *Printer) Conjunct(t *Term) string { return p.line(t, notLevel) }

func (p *Printer) line(t *Term, need level) string {
	p.out = p.out[:0]
	p.operand(t, need)
	if p.MaxLen > 0 && utf8.RuneCount(p.out) > p.MaxLen {
		return firstRunes(string(p.out), p.MaxLen-1) + "…"
	}
	return string(p.out)
}

func (p *Printer) full() bool { return p.MaxLen > 0 && len(p.out)/utf8.UTFMax > p.MaxLen }

func (p *Printer) write(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

// operand writes t, in parentheses if it binds less tightly than needed.
func (p *Printer) operand(t *Term, need level) {
	if p.full() {
		return
	}
	t = p.shown(t)
	if len(t.args) == 0 && t.kind != KApply {
		p.leaf(t)
		return
	}
	n := p.notationOf(t)
	if n.level < need {
		p.write("(")
		defer p.write(")")
	}
	for i, arg := range t.args {
		if p.full() {
			return
		}
		p.write(n.text[i])
		if n.chains(i) && arg.SameHead(t) {
			p.operand(arg, anyLevel)
		} else {
			p.operand(arg, n.needs[i])
		}
	}
	p.write(n.text[len(t.args)])
}

// shown drops the wrapping that K's users leave out.
func (p *Printer) shown(t *Term) *Term {
	switch {
	case t.kind == KSequence && len(t.args) == 1:
		return p.shown(t.args[0])
	case p.Source || !t.Is("#Equals", 2):
		return t
	}
	for i, side := range t.args {
		switch other := t.args[1-i]; side {
		case True:
			return p.shown(other)
		case False:
			return Apply("notBool_", other)
		}
	}
	return t
}

func (p *Printer) leaf(t *Term) {
	switch {
	case t.kind == KSequence:
		p.write(".K")
	case t.kind == KVariable && p.Source && t.sort != "":
		p.write(Printable(t.name), ":", Printable(t.sort.String()))
	case t.kind == KToken && p.MaxToken > 0 && len(firstRunes(t.name, p.MaxToken)) < len(t.name):
		kept := firstRunes(t.name, p.MaxToken/2)
		p.write(Printable(kept), "…(+", strconv.Itoa(len(t.name)-len(kept)), ")")
	case p.MaxLen > 0:
		p.write(Printable(firstRunes(t.name, p.MaxLen+1)))
	default:
		p.write(Printable(t.name))
	}
}

func firstRunes(text string, n int) string {
	if len(text) > n {
		for i := range text {
			if n--; n < 0 {
				return text[:i]
			}
		}
	}
	return text
}

// Printable escapes the characters that a terminal would obey instead of show.
func Printable(text string) string {
	plain := 0
	for plain < len(text) && text[plain]-' ' <= '~'-' ' {
		plain++
	}
	if plain == len(text) {
		return text
	}
	var shown strings.Builder
	shown.WriteString(text[:plain])
	for _, r := range text[plain:] {
		if r == utf8.RuneError || !strconv.IsGraphic(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
