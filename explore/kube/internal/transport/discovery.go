package transport

import (
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// discovery holds the documents that describe a server, by path. They are built on first use.
type discovery struct{ documents func() map[string]string }

func newDiscovery(server *apiserver.Server) *discovery {
	return &discovery{sync.OnceValue(func() map[string]string { return describe(server) })}
}

func (d *discovery) get(path string) (document string, found bool) {
	if path = strings.TrimSuffix(path, "/"); strings.Count(path, "/") > 3 || strings.HasPrefix(path, "/api/v1/") {
		return "", false
	}
	document, found = d.documents()[path]
	return document, found
}

func describe(server *apiserver.Server) map[string]string {
	typeMeta := func(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }
	groups, lists := metav1.APIGroupList{TypeMeta: typeMeta("APIGroupList")}, map[string]*metav1.APIResourceList{}
	for _, k := range server.Kinds() {
		groupVersion := k.GVK.GroupVersion().String()
		path := "/apis/" + groupVersion
		if k.GVK.Group == "" {
			path = "/api/" + groupVersion
		}
		if lists[path] == nil {
			lists[path] = &metav1.APIResourceList{TypeMeta: typeMeta("APIResourceList"), GroupVersion: groupVersion}
			addVersion(&groups, k.GVK.GroupVersion())
		}
		lists[path].APIResources = append(lists[path].APIResources, resourcesOf(k)...)
	}
	documents := map[string]string{
		"/version": encode(version.Info{Major: "1", Minor: "34", GitVersion: "v1.34.0"}),
		"/api":     encode(metav1.APIVersions{TypeMeta: typeMeta("APIVersions"), Versions: []string{"v1"}}),
		"/apis":    encode(groups),
		"/healthz": "ok", "/livez": "ok", "/readyz": "ok",
	}
	for _, group := range groups.Groups {
		group.TypeMeta = typeMeta("APIGroup")
		documents["/apis/"+group.Name] = encode(group)
	}
	for path, list := range lists {
		documents[path] = encode(list)
	}
	return documents
}

// addVersion is called group by group, with the preferred version first.
func addVersion(list *metav1.APIGroupList, gv schema.GroupVersion) {
	if gv.Group == "" {
		return
	}
	version := metav1.GroupVersionForDiscovery{GroupVersion: gv.String(), Version: gv.Version}
	if len(list.Groups) == 0 || list.Groups[len(list.Groups)-1].Name != gv.Group {
		list.Groups = append(list.Groups, metav1.APIGroup{Name: gv.Group, PreferredVersion: version})
	}
	group := &list.Groups[len(list.Groups)-1]
	group.Versions = append(group.Versions, version)
}

func resourcesOf(k *apiserver.Kind) []metav1.APIResource {
	resources := []metav1.APIResource{{
		Name: k.Resource.Resource, SingularName: strings.ToLower(k.GVK.Kind), Namespaced: k.Namespaced, Kind: k.GVK.Kind,
		Verbs: []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
	}}
	for _, name := range k.Subresources() {
		sub := metav1.APIResource{Name: k.Resource.Resource + "/" + name, Namespaced: k.Namespaced, Kind: k.GVK.Kind, Verbs: []string{"get", "patch", "update"}}
		switch name {
		case "scale":
			sub.Group, sub.Version, sub.Kind = "autoscaling", "v1", "Scale"
		case "eviction":
			sub.Group, sub.Version, sub.Kind, sub.Verbs = "policy", "v1", "Eviction", []string{"create"}
		case "binding":
			sub.Kind, sub.Verbs = "Binding", []string{"create"}
		}
		resources = append(resources, sub)
	}
	return resources
}
