package model

import (
	"fmt"
	"slices"

	"github.com/kcfgtool/kcfgtool/explore/internal/english"
	"github.com/kcfgtool/kcfgtool/explore/internal/state"
	"github.com/kcfgtool/kcfgtool/explore/internal/store"
)

// A staleCache is one reconciler's own view of one kind. It falls behind,
// catches up one write at a step, and can go back to an older view.
type staleCache struct {
	spec           StaleCache
	owner          *reconciler
	variable       *state.Variable
	logs           state.Domain[string, cacheLog]
	lags, restarts budget
	deliver        *Task
}

// A cacheLog holds the latest writes to a kind. The last behind of them have not
// reached the cache. The others are kept only while a restart can undo them.
type cacheLog struct {
	writes []store.Write
	behind int
}

func (l cacheLog) unseen() []store.Write { return l.writes[len(l.writes)-l.behind:] }

func (m *Model) addStaleCaches() {
	for _, r := range m.reconcilers {
		for _, spec := range r.spec.StaleCaches {
			m.addStaleCache(r, spec)
		}
	}
}

func (m *Model) addStaleCache(r *reconciler, spec StaleCache) {
	name := r.spec.Name + " " + spec.Kind
	// The restarts that are left decide what the log keeps, so unlike other budgets they are in footprints.
	c := &staleCache{spec: spec, owner: r, variable: m.newVariable(name+" cache", nil),
		lags: m.newBudget(name+" lags", spec.Lags), restarts: budget{m.newVariable(name+" restarts", nil), spec.Restarts}}
	c.logs.Intern("", cacheLog{})
	r.stale[spec.Kind] = c
	c.deliver = m.newTask(&Task{Name: Name{r.spec.Name, "receives a late " + spec.Kind + " write"}, Kind: CacheTask, run: c.catchUp})
	if spec.Restarts > 0 {
		m.newStandingTask(Name{r.spec.Name, "restarts its " + spec.Kind + " cache"}, CacheTask, c.restart)
	}
	m.hooks.forks = append(m.hooks.forks, c.fallBehind)
	m.hooks.retained = append(m.hooks.retained, func(s *step) []store.Item { return olds(c.load(s).writes) })
	m.hooks.underWay = append(m.hooks.underWay, func(s state.Row) bool { return c.logs.Values[c.variable.In(s)].behind > 0 })
	m.hooks.histories = append(m.hooks.histories, history{c.variable, func(value uint32) int { return c.logs.Values[value].behind }})
	m.hooks.onCrash = append(m.hooks.onCrash, func(s *step, p *process) {
		if p == r.process {
			c.store(s, cacheLog{writes: c.load(s).writes})
			s.drop(c.deliver)
		}
	})
}

func (c *staleCache) load(s *step) cacheLog { return c.logs.Values[s.get(c.variable)] }

func (c *staleCache) unseen(s *step) []store.Write { return c.load(s).unseen() }

func (c *staleCache) store(s *step, log cacheLog) {
	keep := log.behind
	if s.left(c.restarts) > 0 {
		keep = min(c.spec.Depth, len(log.writes))
	}
	log.writes = log.writes[len(log.writes)-keep:]
	var key []byte
	for _, w := range log.writes {
		key = fmt.Appendln(key, w.Slot.Var.ID, w.Old, w.New, log.behind)
	}
	id, _ := c.logs.Intern(string(key), log)
	s.set(c.variable, id)
	if log.behind > 0 {
		s.enqueue(c.deliver)
	}
}

func (c *staleCache) fallBehind(s *step, p point) error {
	if o := p.next(); !s.takesEffect(o) || o.Slot.Key.Kind != c.spec.Kind || s.left(c.lags) == 0 || c.load(s).behind > 0 {
		return nil
	}
	if s = s.spend(c.lags); !s.note("%s sees write %d late", c.owner.spec.Name, p.rest[0].Puts) {
		return nil
	}
	s.lagging = append(s.lagging, c)
	return s.proceed(p)
}

// record keeps writes in order, so all that follow a late one are late.
func (c *staleCache) record(s *step, w store.Write) {
	log := c.load(s)
	log.writes = append(slices.Clip(log.writes), w)
	log.behind++
	if log.behind == 1 && !slices.Contains(s.lagging, cache(c)) || log.behind > c.spec.Depth {
		s.notify(c.owner, log.unseen()[0])
		log.behind--
	}
	c.store(s, log)
}

func (c *staleCache) catchUp(s *step) error {
	log := c.load(s)
	s.notify(c.owner, log.unseen()[0])
	log.behind--
	c.store(s, log)
	return s.finish()
}

// restart adds a move for each older view that the cache can go back to.
func (c *staleCache) restart(s *step) error {
	if s.left(c.restarts) == 0 || s.isDown(c.owner.process) || c.owner.interrupted != nil && c.owner.interrupted(s) {
		return nil
	}
	log := c.load(s)
	for behind := log.behind + 1; behind <= len(log.writes); behind++ {
		old := s.spend(c.restarts)
		old.note("%s behind", english.Count(behind, "write"))
		c.store(old, cacheLog{log.writes, behind})
		old.relist(c.owner)
		if err := old.finish(); err != nil {
			return err
		}
	}
	return nil
}
