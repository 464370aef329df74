package kube

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// Uids, generated names and Pods' addresses depend on the order of creation, which must not make outcomes differ:
//
//	web-x7k2p    ->  web-(generated 1)
//	its uid      ->  (uid of Pod default/web-(generated 1))
//	its IP       ->  (IP of Pod default/web-(generated 1))
//
// and, if that Pod is gone but something still mentions it, web-(former 1) and (uid of former Pod default/web- 1).

var randomSuffix = regexp.MustCompile(`^[bcdfghjklmnpqrstvwxz2456789]{5}$`)

func generatedPrefix(o *apiserver.Object) string {
	prefix, _ := metadataOf(o.Fields())["generateName"].(string)
	if suffix, ok := strings.CutPrefix(o.Key().Name, prefix); prefix == "" || !ok || !randomSuffix.MatchString(suffix) {
		return ""
	}
	return prefix
}

// uidPrefix is how much of a uid commonly goes into a name.
const uidLength, uidPrefix = 36, 8

// longUID leaves out a short uid, as a test may give, which could be part of any text.
func longUID(o *apiserver.Object) (string, bool) {
	return string(o.UID()), len(o.UID()) == uidLength
}

// noteTokens records how to rename the uid and name of o once it is gone.
func (c *catalog) noteTokens(o *apiserver.Object) {
	key := o.Key()
	if prefix := generatedPrefix(o); prefix != "" {
		c.tokens.Store(key.Name, prefix+"(former")
		key.Name = prefix
	}
	if ip := podIP(o); ip != "" {
		c.tokens.Store(ip, "(IP of former "+key.String())
	}
	if uid, ok := longUID(o); ok {
		c.tokens.Store(uid, "(uid of former "+key.String())
		c.tokens.Store(uid[:uidPrefix], "(start of the uid of former "+key.String())
	}
}

// A renaming maps tokens to texts that lack their number and closing bracket.
type renaming struct {
	objects []*apiserver.Object
	texts   map[string]string
	numbers map[string]int
	used    map[string]int
}

func (s *renaming) number(token string) {
	if text := s.texts[token]; s.numbers[token] == 0 {
		s.used[text]++
		s.numbers[token] = s.used[text]
	}
}

// renamer also returns a text that differs for any other renaming.
func (s *renaming) renamer() (rename func(string) string, version string) {
	replacements := make(map[string]string, len(s.texts)+2*len(s.objects))
	for token, text := range s.texts {
		replacements[token] = fmt.Sprintf("%s %d)", text, s.numbers[token])
	}
	byName, _ := replacer(replacements)
	nested := false
	for _, o := range s.objects {
		name := byName(o.Key().String())
		nested = nested || len(uidStarts(name)) > 0
		if uid, ok := longUID(o); ok {
			replacements[uid], replacements[uid[:uidPrefix]] = "(uid of "+name+")", "(start of the uid of "+name+")"
		}
		// Pods with one prefix may share an address.
		if ip, text := podIP(o), "(IP of "+name+")"; ip != "" {
			replacements[ip] = min(text, cmp.Or(replacements[ip], text))
		}
	}
	rename, version = replacer(replacements)
	// A name can hold part of another object's uid, whose own name can too.
	for depth := 0; nested && depth < 3; depth++ {
		for token, text := range replacements {
			replacements[token] = rename(text)
		}
		rename, version = replacer(replacements)
	}
	return rename, version
}

func replacer(replacements map[string]string) (replace func(string) string, version string) {
	pairs := make([]string, 0, 2*len(replacements))
	// A token must come before its own prefix.
	for _, token := range slices.Backward(slices.Sorted(maps.Keys(replacements))) {
		pairs = append(pairs, token, replacements[token])
	}
	return strings.NewReplacer(pairs...).Replace, strings.Join(pairs, "\x00")
}

func podIP(o *apiserver.Object) string {
	status, _ := o.Fields()["status"].(map[string]any)
	if ip, _ := status["podIP"].(string); o.Key().Kind == (schema.GroupKind{Kind: "Pod"}) {
		return ip
	}
	return ""
}

// uidStarts returns each part of a text that could be the start of a uid.
func uidStarts(text string) (found []string) {
	run := 0
	for i := range len(text) {
		if c := text[i]; (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			run = 0
		} else if run++; run >= uidPrefix {
			found = append(found, text[i+1-uidPrefix:i+1])
		}
	}
	return found
}

// renameGenerated numbers generated names in the order of their objects' content, taken without
// the numbers, and then former tokens in the order in which the objects mention them.
func (c *catalog) renameGenerated(all []*apiserver.Object, content func(*apiserver.Object, func(string) string) uint64) (rename func(string) string, version string) {
	s := renaming{all, c.formerTokens(all), map[string]int{}, map[string]int{}}
	former := slices.Sorted(maps.Keys(s.texts))
	var named, generated []*apiserver.Object
	for _, o := range all {
		if prefix := generatedPrefix(o); prefix != "" {
			generated, s.texts[o.Key().Name] = append(generated, o), prefix+"(generated"
		} else {
			named = append(named, o)
		}
	}
	hashes := map[*apiserver.Object]uint64{}
	if len(generated) > 1 {
		rename, _ = s.renamer()
		for _, o := range generated {
			hashes[o] = content(o, rename)
		}
	}
	slices.SortStableFunc(generated, func(a, b *apiserver.Object) int { return cmp.Compare(hashes[a], hashes[b]) })
	for _, o := range generated {
		s.number(o.Key().Name)
	}
	for _, o := range slices.Concat(named, generated) {
		mentioned := slices.DeleteFunc(slices.Clone(former), func(token string) bool { return !o.Mentions(token) })
		slices.SortStableFunc(mentioned, func(a, b string) int { return strings.Index(o.JSON(), a) - strings.Index(o.JSON(), b) })
		for _, token := range mentioned {
			s.number(token)
		}
	}
	return s.renamer()
}

// formerTokens returns those that the objects mention, but that none of them has.
func (c *catalog) formerTokens(all []*apiserver.Object) map[string]string {
	live, former := map[string]bool{}, map[string]string{}
	for _, o := range all {
		live[string(o.UID())], live[o.Key().Name], live[podIP(o)] = true, true, true
		if uid, ok := longUID(o); ok {
			live[uid[:uidPrefix]] = true
		}
	}
	for key, text := range c.tokens.Range {
		if token := key.(string); !live[token] && slices.ContainsFunc(all, func(o *apiserver.Object) bool { return o.Mentions(token) }) {
			former[token] = text.(string)
		}
	}
	return former
}
