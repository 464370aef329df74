//go:build conformance

package apiserver_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

var (
	sequences = flag.Int("sequences", 120, "how many random sequences to compare")
	firstSeed = flag.Int("seed", 0, "the seed of the first sequence")
)

const callsPerSequence = 130

// TestConformance makes the same random calls on a real server and on ours, and compares each
// answer and each watch event.
func TestConformance(t *testing.T) {
	real := startCluster(t)
	server, session := testServer(t)
	tally := &tally{counts: map[string]int{}}
	t.Run("standins", func(t *testing.T) { compareStandIns(t, real) })
	t.Run("calls", func(t *testing.T) {
		for seed := *firstSeed; seed < *firstSeed+*sequences; seed++ {
			subject := subjects[seed%len(subjects)]
			t.Run(fmt.Sprint(subject.gvk.Kind, seed, "/", door(seed)), func(t *testing.T) {
				t.Parallel()
				s := newSequence(t, seed, subject, real, server, session, tally)
				for s.calls < callsPerSequence && !s.parted {
					s.randomCall()
				}
				if !s.parted {
					s.compareEvents()
					s.compareCaches(real)
				}
			})
		}
	})
	t.Run("coverage", tally.check)
	t.Run("fields", func(t *testing.T) { compareFields(t, real, server) })
	t.Run("garbage", func(t *testing.T) { compareGarbageCollection(t, real, server, session) })
}

// side is one of the two servers, as one sequence sees it.
type side struct {
	client.Client
	server client.Reader
	// held is the last answer for each name, which later calls reuse however stale it is.
	held    map[string]client.Object
	aliases map[string]string
}

type sequence struct {
	*rand.Rand
	t          *testing.T
	subject    *subject
	namespace  string
	real, ours *side
	store      apiserver.Reader
	// versions counts the changes to each name, and heldVersions is that count when it was held.
	versions, heldVersions map[string]int
	// realVersions is the resourceVersion in the real server's last answer for each name.
	realVersions map[string]string
	applies      bool
	// firstApply is set while an apply is the first on its object. After parted, the two sides hold different objects.
	firstApply, parted bool
	realEvents         watch.Interface
	ourEvents          []any
	// ourWatch is nil for the direct client, which has no watches.
	ourWatch watch.Interface
	log      []string
	calls    int
	tally    *tally
}

// door says how a sequence reaches our server. Every kind gets both.
func door(seed int) string { return [...]string{"direct", "http"}[seed/len(subjects)%2] }

func newSequence(t *testing.T, seed int, subject *subject, real *cluster, server *apiserver.Server, session transport.Session, tally *tally) *sequence {
	s := &sequence{
		Rand: rand.New(rand.NewPCG(uint64(seed), 0)), t: t, subject: subject, namespace: fmt.Sprint("s", seed),
		versions: map[string]int{}, heldVersions: map[string]int{}, tally: tally,
		realVersions: map[string]string{}, applies: !subject.noApply && seed/len(subjects)%3 != 1,
	}
	real.createNamespace(t, s.namespace)
	onChange := func(old, new *apiserver.Object) {
		kind, o := watch.Modified, new
		if old == nil {
			kind = watch.Added
		} else if new == nil {
			kind, o = watch.Deleted, old
		}
		s.versions[o.Key().Name]++
		s.ourEvents = append(s.ourEvents, map[string]any{string(kind): o.Fields()})
	}
	var err error
	from := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	s.real = &side{real, real, map[string]client.Object{}, map[string]string{}}
	s.ours = &side{held: map[string]client.Object{}, aliases: map[string]string{}}
	if door(seed) == "direct" {
		memory := transport.NewMemory()
		session.Store, session.Indexes = memory, transport.Indexes{}
		for field, extract := range widgetIndexes {
			session.Indexes[transport.Index{Kind: testVersion.WithKind("Widget"), Field: field}] = extract
		}
		ours := transport.NewClient(server, session)
		require.NoError(t, ours.Create(t.Context(), namespace(s.namespace)))
		s.store, s.ours.Client, s.ours.server, memory.OnChange = memory, ours, ours.APIReader(), onChange
	} else {
		store, ours := overHTTP(t, server)
		require.NoError(t, ours.Create(t.Context(), namespace(s.namespace)))
		s.store, s.ours.Client, s.ours.server, store.OnChange = store, ours, ours, onChange
		s.ourWatch, err = ours.Watch(t.Context(), s.newList(transport.Unstructured), append(s.scope(), from)...)
		require.NoError(t, err)
		t.Cleanup(s.ourWatch.Stop)
	}
	s.realEvents, err = real.Watch(t.Context(), s.newList(transport.Unstructured), append(s.scope(), from)...)
	require.NoError(t, err)
	t.Cleanup(s.realEvents.Stop)
	return s
}

// compare makes one call on each side, and stops the sequence if they answer differently.
func (s *sequence) compare(verb, details string, call func(*side) (any, error)) (succeeded bool) {
	s.t.Helper()
	changes := len(s.ourEvents)
	want, wantErr := call(s.real)
	got, gotErr := call(s.ours)
	outcome := errorKind(wantErr)
	s.calls++
	s.log = append(s.log, fmt.Sprintf("%s %s: %s", verb, details, outcome))
	if outcome != errorKind(gotErr) {
		guessed := strings.HasPrefix(verb, "apply") && (s.firstApply || gotErr != nil && strings.Contains(gotErr.Error(), "before-first-apply"))
		if guessed && apierrors.IsConflict(wantErr) != apierrors.IsConflict(gotErr) {
			s.tally.note(guessedOwners)
			s.parted = true
			return false
		}
		s.fail("real: %s: %v\nours: %s: %v", outcome, wantErr, errorKind(gotErr), gotErr)
	}
	if wantErr == nil {
		if diff := cmp.Diff(s.real.normal(want), s.ours.normal(got)); diff != "" {
			s.fail("the answers differ (-real +ours):\n%s", diff)
		}
		if changes == len(s.ourEvents) && verb != "get" && verb != "list" && verb != "cached list" {
			outcome = "unchanged"
		}
	}
	s.tally.add(s.subject, verb+": "+outcome)
	return wantErr == nil
}

func (s *sequence) fail(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("after\n%s\n%s", strings.Join(s.log, "\n"), fmt.Sprintf(format, args...))
}

func errorKind(err error) string {
	var status *apierrors.StatusError
	if errors.As(err, &status) {
		return strings.TrimSpace(fmt.Sprint(status.ErrStatus.Code, " ", status.ErrStatus.Reason))
	} else if err != nil {
		return "client error"
	}
	return "ok"
}

// compareEvents ends the sequence with one more object, and reads the real watch up to it.
func (s *sequence) compareEvents() {
	last := s.name("last")
	require.True(s.t, s.compare("create", last, func(on *side) (any, error) {
		obj := s.build(transport.Unstructured, last, s.subject.base)
		return obj, on.Create(s.t.Context(), obj)
	}))
	if s.ourWatch != nil {
		for i := range s.ourEvents {
			event := <-s.ourWatch.ResultChan()
			s.ourEvents[i] = map[string]any{string(event.Type): event.Object}
		}
	}
	// We, too, may send an event for a change to managedFields alone.
	seen := map[any]any{}
	s.ourEvents = slices.DeleteFunc(s.ourEvents, func(event any) (invisible bool) {
		for kind, obj := range s.ours.normal(event).(map[string]any) {
			name := obj.(map[string]any)["metadata"].(map[string]any)["name"]
			invisible, seen[name] = kind == string(watch.Modified) && cmp.Equal(seen[name], obj), obj
		}
		if invisible {
			s.tally.note(invisibleEvents)
		}
		return invisible
	})
	previous := map[string]*unstructured.Unstructured{}
	for i := 0; ; i++ {
		select {
		case event := <-s.realEvents.ResultChan():
			obj, ok := event.Object.(*unstructured.Unstructured)
			require.True(s.t, ok, "the watch ended: %v", event)
			before := previous[obj.GetName()]
			previous[obj.GetName()] = obj
			want := s.real.normal(map[string]any{string(event.Type): obj.Object})
			if diff := cmp.Diff(want, s.ours.normal(s.ourEvents[i])); diff != "" {
				if event.Type == watch.Modified && cmp.Equal(s.real.normal(before), s.real.normal(obj)) {
					s.tally.note(invisibleEvents)
					i--
					continue
				}
				s.fail("event %d differs (-real +ours):\n%s", i, diff)
			}
			if obj.GetName() == last {
				s.tally.addEvents(i + 1)
				return
			}
		case <-time.After(time.Minute):
			s.fail("event %d never came", i)
		}
	}
}

// These are the known differences. Each is counted, and must stay rare.
const (
	// A real server also sends an event when only managedFields, or only its stored bytes, change.
	invisibleEvents  = "events in which no field that we compare changes"
	guessedOwners    = "sequences ended because the owners of fields from before the first apply are only inferred"
	returnedVersions = "copies read again because only the real server would call them stale"
)

var widgetIndexes = map[string]client.IndexerFunc{
	"size": func(o client.Object) []string { return []string{fmt.Sprint(o.(*Widget).Spec.Size)} },
	"tag":  func(o client.Object) []string { return o.(*Widget).Spec.Tags },
}

// compareCaches compares our cached lists with those of a real informer that has caught up.
func (s *sequence) compareCaches(real *cluster) {
	if s.subject.gvk.Kind != "Widget" || s.ourWatch != nil {
		return
	}
	require.Eventually(s.t, func() bool {
		return real.cache.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: s.name("last")}, &Widget{}) == nil
	}, time.Minute, 5*time.Millisecond)
	for _, fields := range []client.MatchingFields{{"size": "0"}, {"size": "1"}, {"tag": "x"}, {"tag": "y", "size": "1"}, {"metadata.name": "x"}, {}} {
		s.compare("cached list", fmt.Sprint(fields), func(on *side) (any, error) {
			reader, list := client.Reader(on), &listOf[Widget]{}
			if on == s.real {
				reader = real.cache
			}
			err := reader.List(s.t.Context(), list, client.InNamespace(s.namespace), fields)
			slices.SortFunc(list.Items, func(a, b Widget) int { return strings.Compare(a.Name, b.Name) })
			return listed(list), err
		})
	}
}

func listed(list client.ObjectList) any {
	items, _ := meta.ExtractList(list)
	return map[string]any{"items": items, "more": list.GetContinue() != ""}
}

var arbitrary = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|made-[a-z0-9]{5}`)

var tokenVolume = regexp.MustCompile(`kube-api-access-[a-z0-9]{5}`)

// normal returns an answer as JSON values, without what docs/apiserver.md says may differ.
func (on *side) normal(answer any) (value any) {
	data, err := json.Marshal(answer)
	if err == nil {
		data = tokenVolume.ReplaceAll(data, []byte("token"))
		err = json.Unmarshal(arbitrary.ReplaceAllFunc(data, func(token []byte) []byte {
			if on.aliases[string(token)] == "" {
				on.aliases[string(token)] = fmt.Sprint("arbitrary", len(on.aliases))
			}
			return []byte(on.aliases[string(token)])
		}), &value)
	}
	if err != nil {
		panic(err)
	}
	scrub(value)
	return value
}

func scrub(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			scrub(item)
		}
	case map[string]any:
		for name, member := range value {
			switch name {
			case "resourceVersion", "creationTimestamp", "deletionTimestamp", "lastTransitionTime":
				value[name] = "set"
			case "clusterIP":
				if member != "None" {
					value[name] = "set"
				}
			case "clusterIPs", "nodePort", "healthCheckNodePort":
				value[name] = "set"
			case "volumeClaimTemplates":
				for _, claim := range member.([]any) {
					delete(claim.(map[string]any), "apiVersion")
					delete(claim.(map[string]any), "kind")
				}
			case "managedFields":
				delete(value, name)
				for _, entry := range member.([]any) {
					if entry := entry.(map[string]any); entry["operation"] == "Apply" {
						value[fmt.Sprint("applied by ", entry["manager"], entry["subresource"])] = entry["fieldsV1"]
					}
				}
			default:
				scrub(member)
			}
		}
	}
}

// tally counts what the sequences reached, so that a generator gone blunt fails the test.
type tally struct {
	mu                  sync.Mutex
	counts              map[string]int
	calls, core, events int
}

func (y *tally) add(subject *subject, outcome string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.counts[outcome]++
	y.calls++
	if subject.gvk.Kind == "ConfigMap" || subject.gvk.Group == testVersion.Group {
		y.core++
	}
}

func (y *tally) note(difference string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.counts[difference]++
}

func (y *tally) addEvents(n int) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.events += n
}

func (y *tally) check(t *testing.T) {
	t.Logf("%d calls, %d of them on ConfigMaps and custom resources; %d watch events", y.calls, y.core, y.events)
	for _, outcome := range slices.Sorted(maps.Keys(y.counts)) {
		t.Logf("%6d %s", y.counts[outcome], outcome)
	}
	assert.GreaterOrEqual(t, y.core, 10_000)
	assert.Less(t, y.counts[invisibleEvents], y.events/50)
	assert.LessOrEqual(t, y.counts[guessedOwners], *sequences/50)
	assert.Less(t, y.counts[returnedVersions], y.calls/100)
	for verb, outcomes := range map[string][]string{
		"create":          {"ok", "unchanged", "409 AlreadyExists", "422 Invalid", "500"},
		"generate":        {"ok"},
		"get":             {"ok", "404 NotFound"},
		"list":            {"ok", "400 BadRequest"},
		"cached list":     {"ok", "client error"},
		"update":          {"ok", "unchanged", "403 Forbidden", "404 NotFound", "409 Conflict", "422 Invalid"},
		"update status":   {"ok", "unchanged", "404 NotFound", "409 Conflict"},
		"merge patch":     {"ok", "unchanged", "404 NotFound", "409 Conflict", "422 Invalid"},
		"strategic patch": {"ok", "unchanged", "415 UnsupportedMediaType"},
		"json patch":      {"ok", "422 Invalid"},
		"apply":           {"ok", "unchanged", "409 Conflict"},
		"apply status":    {"ok", "404 NotFound", "409 Conflict"},
		"delete":          {"ok", "unchanged", "403 Forbidden", "404 NotFound", "409 Conflict"},
		"update scale":    {"ok", "404 NotFound", "409 Conflict", "422 Invalid"},
		"patch scale":     {"ok"},
		"binding":         {"ok", "409 Conflict"},
		"eviction":        {"ok"},
		"delete all":      {"ok"},
	} {
		for _, outcome := range outcomes {
			assert.Positive(t, y.counts[verb+": "+outcome], "no %s gave %s", verb, outcome)
		}
	}
}
