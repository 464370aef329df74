package simulate

import (
	"fmt"

	"github.com/cespare/xxhash/v2"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// A memo holds what a reconcile did next, by the hash of its key and of its calls, answers and
// times so far. The search rests on there being only one such thing.
type memo map[uint64]nextMove

type nextMove struct {
	text   string
	digest uint64
}

// An observer checks the reconciles of one run against the memo.
type observer struct {
	memo memo
	// contents holds the hash of each version of an object, by its resourceVersion.
	contents map[string]uint64
}

func newObserver(m memo, objects []*apiserver.Object) *observer {
	o := &observer{m, map[string]uint64{}}
	for _, object := range objects {
		o.stored(object)
	}
	return o
}

func (o *observer) stored(object *apiserver.Object) {
	if o != nil && object != nil {
		o.contents[object.Meta().ResourceVersion] = xxhash.Sum64String(object.JSON())
	}
}

func (r *run) observes(a *activity) bool {
	return r.observer != nil && a != nil && a.controller != nil && !a.ended
}

func (r *run) observeStart(a *activity) {
	if r.observes(a) {
		a.history = xxhash.Sum64String(fmt.Sprint(a.task, elapsed()))
	}
}

func (r *run) observe(a *activity, next nextMove, answer ...any) {
	// A sleep, or a wait for another goroutine, shows in the time.
	a.history = xxhash.Sum64String(fmt.Sprint(a.history, elapsed()))
	switch before, seen := r.observer.memo[a.history]; {
	case !seen:
		r.observer.memo[a.history] = next
	case before.text != next.text:
		r.misfit("%s has private memory or uses randomness: after the same answers it once did %q and once %q", a.task, before.text, next.text)
	case before != next:
		r.misfit("%s has private memory or uses randomness: after the same answers, %q had different contents", a.task, next.text)
	}
	a.history = xxhash.Sum64String(fmt.Sprint(a.history, next, answer))
}

func (r *run) observeRead(a *activity, into runtime.Object, key client.ObjectKey, err error, found ...runtime.Object) {
	if !r.observes(a) {
		return
	}
	answer := []any{err}
	for _, o := range found {
		if err == nil {
			answer = append(answer, r.observer.contents[o.(client.Object).GetResourceVersion()])
		}
	}
	r.observe(a, nextMove{text: fmt.Sprintf("read %T %s", into, key.Name)}, answer...)
}

func (r *run) observeCall(a *activity, call apiserver.Call, err error) {
	if !r.observes(a) {
		return
	}
	var answer uint64
	if object := r.store.Get(call.Key); object != nil {
		answer = r.observer.contents[object.Meta().ResourceVersion]
	} else if call.Verb != "get" {
		// A list or a generated name could be of any object of the kind.
		for _, object := range r.store.List(&apiserver.Query{Kind: call.Key.Kind}) {
			answer += r.observer.contents[object.Meta().ResourceVersion]
		}
	}
	r.observe(a, nextMove{call.String(), call.Digest}, err, answer)
}

func (r *run) observeEnd(a *activity, result reconcile.Result, err error) {
	if r.observes(a) {
		r.observe(a, nextMove{text: fmt.Sprintf("return with RequeueAfter %v and error %t", result.RequeueAfter, err != nil)})
	}
}
