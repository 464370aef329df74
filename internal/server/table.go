package server

import (
	"encoding/json"
	"slices"

	"github.com/go-faster/jx"

	"github.com/kcfgtool/kcfgtool/internal/jsoncursor"
	"github.com/kcfgtool/kcfgtool/proof"
	"github.com/kcfgtool/kcfgtool/term"
)

// maxSharedWeight bounds a shared term when it is written out: a few references
// can stand for a term of exponential size. No file holds a larger one.
const maxSharedWeight = proof.MaxFileSize

// table numbers the terms that both sides of a request know, so that none crosses
// the pipe twice. Until it has read the client's terms, it writes plain KAST.
type table struct {
	decoder term.Decoder
	encoder term.Encoder

	index  map[*term.Term]int
	length int
	// unsent holds the entries that the client has yet to get, with commas between.
	unsent jx.Writer
	// entering is the term that is being spelled as an entry.
	entering *term.Term
}

func (t *table) read(entries json.RawMessage) error {
	t.index, t.encoder.Refer = map[*term.Term]int{}, t.refer
	return t.decoder.Read(entries, func(c *jsoncursor.Cursor) {
		for range c.Items {
			entry := t.decoder.Term(c)
			if entry.Weight() > maxSharedWeight {
				c.Failf("a term is larger than the limit of %d MiB, when it is written out", maxSharedWeight>>20)
			}
			t.decoder.Shared = append(t.decoder.Shared, entry)
			t.add(entry)
		}
	})
}

func (t *table) add(entry *term.Term) {
	t.index[entry] = t.length
	t.length++
}

// refer makes an entry for a term that has none, after those for its subterms.
func (t *table) refer(subject *term.Term) (int, bool) {
	if index, known := t.index[subject]; known || subject == t.entering {
		return index, known
	}
	for _, arg := range subject.Args() {
		t.refer(arg)
	}
	if len(t.unsent.Buf) > 0 {
		t.unsent.Comma()
	}
	t.entering = subject
	t.encoder.Term(&t.unsent, subject)
	t.add(subject)
	return t.index[subject], true
}

// write returns the JSON that encode writes.
func (t *table) write(encode func(*term.Encoder, *jx.Writer)) (json.RawMessage, error) {
	var w jx.Writer
	encode(&t.encoder, &w)
	return w.Buf, t.encoder.Err()
}

// flush returns the entries that were made since the last flush, or nil if there are none.
func (t *table) flush() json.RawMessage {
	if len(t.unsent.Buf) == 0 {
		return nil
	}
	defer t.unsent.Reset()
	return slices.Concat([]byte("["), t.unsent.Buf, []byte("]"))
}
