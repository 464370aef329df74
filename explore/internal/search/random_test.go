package search_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	. "github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/term"
)

// A toy is a random system. Its objects hold 1 or 2, or 0 for absent, and its
// code is for a machine with one register, which both Search and the plain
// search of reference_test.go can run.
type toy struct {
	objects     [toyObjects]int
	reconcilers []toyReconciler
	actions     []toyAction
	invariants  []toyInvariant
	delays      int
}

const (
	toyObjects, maxToyReconcilers, maxToyActions = 8, 5, 2
	toyAdvances                                  = 2
	// hiddenObject makes no outcome different.
	hiddenObject = 3
)

type toyReconciler struct {
	code    []instruction
	pending []int
	watches []toyWatch
	faults  Faults
	// process is the index of the first reconciler of its process.
	process  int
	noDelays bool
}

// A toyWatch enqueues key when object takes a value in the mask, unless guard holds 1.
// If late is set, it does so ten seconds later.
type toyWatch struct {
	object, mask, guard, key int
	late                     bool
}

type toyAction struct {
	code          []instruction
	after, atRest bool
}

type toyInvariant struct {
	code  []instruction
	final bool
}

type opcode int

const (
	load      opcode = iota // register = object
	countOf                 // register = how many of the object's kind hold a value in the mask
	firstOf                 // register = the value of the first object that a list of the kind returns
	loadLive                // load, past the cache
	lingering               // register = whether an object of the kind holds a value in the mask anywhere
	clock                   // register = time
	save                    // object = table[register], unless that is -1
	returnIf                // if the register is in the mask
)

type exit int

const (
	done exit = iota
	again
	after10s
	after30s
	fail
	failForGood
	panics
)

type instruction struct {
	opcode       opcode
	object, mask int
	table        [3]int
	exit         exit
	// careless is set if a save goes on after an error.
	careless bool
}

func toyKey(object int) Key {
	return Key{Kind: string(rune('A' + object/2)), Name: strconv.Itoa(object % 2)}
}

func inMask(mask, value int) bool { return mask>>value&1 != 0 }

// A family is a kind of random system.
type family struct {
	faults, delays bool
	// apart gives even and odd reconcilers different objects of the same kinds, and no timers.
	apart bool
}

func randomToy(seed uint64, f family) *toy {
	withFaults := f.faults || f.delays
	rng := rand.New(rand.NewPCG(seed, 1))
	oneIn := func(n int) bool { return rng.IntN(n) == 0 }
	objects := 3 + rng.IntN(toyObjects-2)
	guarded := func(exits ...exit) []instruction {
		read := instruction{opcode: load, object: rng.IntN(objects)}
		if oneIn(5) {
			read.opcode, read.mask = countOf, 2*(1+rng.IntN(3))
		} else if f.delays && oneIn(8) {
			read.opcode = firstOf
		} else if oneIn(10) {
			read.opcode = clock
		} else if withFaults && oneIn(5) {
			read.opcode, read.mask = []opcode{loadLive, lingering}[rng.IntN(2)], 2*(1+rng.IntN(3))
		}
		return []instruction{read, {opcode: returnIf, mask: 1 + rng.IntN(6), exit: exits[rng.IntN(len(exits))]}}
	}
	write := func() instruction {
		in := instruction{opcode: save, object: rng.IntN(objects), careless: oneIn(2)}
		constant := oneIn(2)
		for i := range in.table {
			if in.table[i] = rng.IntN(3); constant {
				in.table[i] = in.table[0]
			} else if oneIn(4) {
				in.table[i] = -1
			}
		}
		return in
	}
	exits := []exit{done, done, done, done, done, done, done, done, again, after10s, after30s, fail, failForGood}

	if f.apart {
		exits = []exit{done, done, done, done, again, failForGood}
	}

	t := new(toy)
	for i := range objects {
		t.objects[i] = rng.IntN(3)
	}
	reconcilers := 3 + rng.IntN(maxToyReconcilers-2)
	if f.delays {
		reconcilers, t.delays = 2+rng.IntN(3), []int{1, 1, 1, 2}[rng.IntN(4)]
	}
	for i := range reconcilers {
		r := toyReconciler{process: i, noDelays: i >= 2 && !oneIn(3)}
		if i == 1 && oneIn(2) {
			r.process = 0
		}
		for range 1 + rng.IntN(2) {
			switch rng.IntN(12) {
			case 0, 1, 2:
			case 3:
				r.code = append(r.code, guarded(append(exits, panics, panics, panics)...)...)
			case 4, 5, 6:
				r.code = append(r.code, guarded(done)[0])
			default:
				r.code = append(r.code, guarded(exits...)...)
			}
			r.code = append(r.code, write())
		}
		if oneIn(6) {
			r.code = append(r.code, instruction{opcode: returnIf, mask: 7, exit: exits[rng.IntN(len(exits))]})
		}
		if !oneIn(3) {
			r.pending = [][]int{{0}, {0}, {0}, {0}, {0, 1}}[rng.IntN(5)]
		}
		for range []int{0, 1, 1, 1, 2}[rng.IntN(5)] {
			w := toyWatch{object: rng.IntN(objects), mask: []int{7, 7, 1, 2, 4, 6}[rng.IntN(6)], guard: -1, late: !f.apart && oneIn(12)}
			if oneIn(5) {
				w.guard = rng.IntN(objects)
			}
			if oneIn(8) {
				w.key = 1
			}
			r.watches = append(r.watches, w)
		}
		// Such a reconciler is often level-triggered, or nearly.
		for _, in := range r.code {
			if r.noDelays && in.opcode != returnIf && !oneIn(4) {
				r.watches = append(r.watches, toyWatch{object: in.object, mask: 7, guard: -1})
			}
		}
		t.reconcilers = append(t.reconcilers, r)
	}
	for i := range []int{0, 0, 1, maxToyActions}[rng.IntN(4)] {
		a := toyAction{after: i > 0 && oneIn(2), atRest: oneIn(2)}
		if oneIn(4) {
			a.code = guarded(fail)
		}
		a.code = append(a.code, write())
		t.actions = append(t.actions, a)
	}
	for range []int{0, 0, 1, 2}[rng.IntN(4)] {
		t.invariants = append(t.invariants, toyInvariant{append(guarded(done), guarded(fail)...), oneIn(4)})
	}
	for i := 0; f.faults && i < 1+rng.IntN(2); i++ {
		r := &t.reconcilers[rng.IntN(len(t.reconcilers))]
		kind := toyKey(r.code[0].object).Kind
		if len(r.watches) > 0 && oneIn(2) {
			kind = toyKey(r.watches[0].object).Kind
		}
		switch rng.IntN(7) {
		case 5:
			r.faults.APIErrors = 1 + rng.IntN(2)
		case 6:
			r.faults.Stalls = 1
		case 0:
			r.faults.Crashes = 1 + rng.IntN(2)
		case 1:
			r.faults.Interleavings = 1 + rng.IntN(2)
		case 2, 3:
			r.faults.StaleCaches = []StaleCache{{Kind: kind, Lags: 1 + rng.IntN(2), Depth: 1 + rng.IntN(2)}}
		default:
			r.faults.StaleCaches = []StaleCache{{Kind: kind, Lags: rng.IntN(2), Restarts: 1, Depth: 1 + rng.IntN(2)}}
		}
	}
	if f.apart {
		t.separate()
	}
	return t
}

func (t *toy) separate() {
	confine := func(code []instruction, side int) {
		for i := range code {
			if code[i].object = code[i].object&^1 | side%2; code[i].opcode == countOf || code[i].opcode == firstOf || code[i].opcode == lingering {
				code[i].opcode = load
			}
		}
	}
	for i := range t.reconcilers {
		r := &t.reconcilers[i]
		confine(r.code, i)
		r.pending = r.pending[:min(1, len(r.pending))]
		for j := range r.watches {
			// A guard may still look at the other side.
			r.watches[j].object, r.watches[j].key = r.watches[j].object&^1|i%2, 0
		}
	}
	for i, a := range t.actions {
		confine(a.code, i)
	}
	for i, inv := range t.invariants {
		confine(inv.code, i)
	}
}

// A toyWorld is what toy code runs on.
type toyWorld interface {
	get(object int) int
	getLive(object int) int
	anywhere(object, mask int) bool
	count(object, mask int) int
	first(object int) int
	put(object, value int) (ok bool)
	now() time.Duration
}

// step runs one instruction for a key, which picks one of the two objects of a kind.
func (in instruction) step(w toyWorld, key int, register *int) (returned bool) {
	switch in.opcode {
	case load:
		*register = w.get(in.object ^ key)
	case countOf:
		*register = w.count(in.object, in.mask)
	case firstOf:
		*register = w.first(in.object)
	case loadLive:
		*register = w.getLive(in.object)
	case lingering:
		if *register = 0; w.anywhere(in.object, in.mask) {
			*register = 1
		}
	case clock:
		*register = min(2, int((w.now()+29*time.Second)/(30*time.Second)))
	case save:
		if value := in.table[*register]; value >= 0 {
			return !w.put(in.object^key, value) && !in.careless
		}
	case returnIf:
		return inMask(in.mask, *register)
	}
	return false
}

func (in instruction) result() exit {
	if in.opcode == save {
		return fail
	}
	return in.exit
}

func runToyCode(code []instruction, w toyWorld, key int) exit {
	register := 0
	for _, in := range code {
		if in.step(w, key, &register) {
			return in.result()
		}
	}
	return done
}

func (r *toyReconciler) enqueues(w toyWorld, object, value int) (fired []toyWatch) {
	for _, watch := range r.watches {
		if watch.object == object && inMask(watch.mask, value) && (watch.guard < 0 || w.get(watch.guard) != 1) {
			fired = append(fired, watch)
		}
	}
	return fired
}

var toyValues = []*term.Term{nil, Encode(1), Encode(2)}

type toyTx struct{ *Tx }

func (tx toyTx) get(object int) int { return slices.Index(toyValues, tx.Get(toyKey(object))) }
func (tx toyTx) now() time.Duration { return tx.Now() }

func (tx toyTx) getLive(object int) int         { return toyTx{tx.Live()}.get(object) }
func (tx toyTx) count(object, mask int) int     { return len(tx.List(toySelector(object, mask))) }
func (tx toyTx) anywhere(object, mask int) bool { return tx.Anywhere(toySelector(object, mask)) }

func (tx toyTx) put(object, value int) bool {
	return tx.Request(func(tx *Tx) { tx.Put(toyKey(object), toyValues[value]) }) == nil
}

func (tx toyTx) first(object int) int {
	for _, o := range tx.List(toySelector(object, 6)) {
		return slices.Index(toyValues, o.Value)
	}
	return 0
}

func toySelector(object, mask int) Selector {
	return Selector{Kind: toyKey(object).Kind, ID: strconv.Itoa(mask),
		Match: func(_ Key, value *term.Term) bool { return inMask(mask, slices.Index(toyValues, value)) }}
}

var errToy = errors.New("no")

func (e exit) wait() time.Duration {
	return map[exit]time.Duration{after10s: 10 * time.Second, after30s: 30 * time.Second}[e]
}

func (e exit) result() (Requeue, error) {
	switch e {
	case fail:
		return Requeue{}, errToy
	case failForGood:
		return Requeue{}, Terminal(errToy)
	case panics:
		panic("no")
	}
	return Requeue{Again: e == again, After: e.wait()}, nil
}

func toyStore(values [toyObjects]int) Objects {
	objects := Objects{}
	for object, value := range values {
		if value != 0 {
			objects[toyKey(object)] = toyValues[value]
		}
	}
	return objects
}

func toyCanonical(objects Objects) Objects {
	objects = maps.Clone(objects)
	delete(objects, toyKey(hiddenObject))
	return objects
}

func (t *toy) system() System {
	sys := System{Objects: toyStore(t.objects), Canonical: toyCanonical}
	texts := func(keys []int) (texts []string) {
		for _, key := range keys {
			texts = append(texts, strconv.Itoa(key))
		}
		return texts
	}
	plain := func(code []instruction) func(*Tx) error {
		return func(tx *Tx) error {
			_, err := runToyCode(code, toyTx{tx}, 0).result()
			return err
		}
	}
	for i, r := range t.reconcilers {
		sys.Reconcilers = append(sys.Reconcilers, Reconciler{
			Name: fmt.Sprint("r", i), Pending: texts(r.pending), Faults: r.faults, Process: fmt.Sprint("p", r.process), NoDelays: r.noDelays,
			Reconcile: func(tx *Tx, key string) (Requeue, error) {
				return runToyCode(r.code, toyTx{tx}, int(key[0]-'0')).result()
			},
			Watch: func(tx *Tx, c Change) (keys []string) {
				for _, w := range r.enqueues(toyTx{tx}, 2*int(c.Key.Kind[0]-'A')+int(c.Key.Name[0]-'0'), slices.Index(toyValues, c.New)) {
					if w.late {
						tx.EnqueueAfter(strconv.Itoa(w.key), after10s.wait())
					} else {
						keys = append(keys, strconv.Itoa(w.key))
					}
				}
				return keys
			},
		})
	}
	for i, a := range t.actions {
		sys.Actions = append(sys.Actions, Action{Name: fmt.Sprint("a", i), Do: plain(a.code), AtRest: a.atRest})
		if a.after {
			sys.Actions[i].After = sys.Actions[i-1].Name
		}
	}
	for i, inv := range t.invariants {
		sys.Invariants = append(sys.Invariants, Invariant{Name: fmt.Sprint("i", i), Check: plain(inv.code), Final: inv.final})
	}
	return sys
}
