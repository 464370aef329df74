package explore

import (
	"fmt"
	"slices"
)

// A cache is one reconciler's view of one kind: the store, less the writes that
// have not reached it.
type cache struct {
	StaleCache
	owner          *reconciler
	log            *variable
	logs           domain[string, cacheLog]
	lags, restarts *variable
	deliver        *task
}

// A cacheLog holds the latest writes to a kind. The last behind of them have not
// reached the cache. The others are kept only while a restart can undo them.
type cacheLog struct {
	changes []change
	behind  int
}

func (l cacheLog) undelivered() []change { return l.changes[len(l.changes)-l.behind:] }

func (r *reconciler) cacheOf(s *slot) *cache {
	for _, c := range r.caches {
		if c.Kind == s.key.Kind {
			return c
		}
	}
	return nil
}

// view returns an object as r sees it. A nil r sees the store.
func (w *world) view(r *reconciler, s *slot) uint32 {
	if r != nil {
		if c := r.cacheOf(s); c != nil {
			for _, ch := range w.logOf(c).undelivered() {
				if ch.slot == s {
					return ch.old
				}
			}
		}
	}
	return w.get(s.variable)
}

func (w *world) logOf(c *cache) cacheLog { return c.logs.values[w.get(c.log)] }

func (w *world) setLog(c *cache, log cacheLog) {
	keep := log.behind
	if w.affords(c.restarts, c.Restarts) {
		keep = min(c.Depth, len(log.changes))
	}
	log.changes = log.changes[len(log.changes)-keep:]
	var key []byte
	for _, ch := range log.changes {
		key = fmt.Appendln(key, ch.slot.id, ch.old, ch.new, log.behind)
	}
	id, _ := c.logs.intern(string(key), log)
	w.set(c.log, id)
	if log.behind > 0 {
		if c.deliver == nil {
			c.deliver = w.newTask(&task{Task: Task{c.owner.Name, "receives a late " + c.Kind + " write"}, kind: deliverTask, cache: c})
		}
		w.enqueue(c.deliver)
	}
}

// record passes a write to a cache. Writes arrive in order, so all that follow a late one are late.
func (w *world) record(c *cache, ch change, late bool) {
	log := w.logOf(c)
	log.changes = append(slices.Clip(log.changes), ch)
	log.behind++
	if log.behind == 1 && !late || log.behind > c.Depth {
		w.notify(c.owner, log.undelivered()[0])
		log.behind--
	}
	w.setLog(c, log)
}

func (w *world) catchUp(c *cache) {
	log := w.logOf(c)
	w.notify(c.owner, log.undelivered()[0])
	log.behind--
	w.setLog(c, log)
}
