package transport

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/cespare/xxhash/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

var protobufCodec = protobuf.NewSerializer(clientgoscheme.Scheme, clientgoscheme.Scheme)

// parseRequest reads a request to
//
//	/api/VERSION or /apis/GROUP/VERSION, then [/namespaces/NAMESPACE]/RESOURCE[/NAME[/SUBRESOURCE]]
func parseRequest(server *apiserver.Server, httpRequest *http.Request, body []byte) (*apiserver.Request, error) {
	req, err := parsePath(server, httpRequest.URL.Path)
	if err != nil {
		return nil, err
	}
	req.Body, req.Digest = body, xxhash.Sum64(body)^xxhash.Sum64String(httpRequest.URL.RawQuery)
	contentType, _, _ := strings.Cut(httpRequest.Header.Get("Content-Type"), ";")
	if contentType == runtime.ContentTypeProtobuf && len(body) > 0 {
		if req.Object, _, err = protobufCodec.Decode(body, nil, nil); err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
	}
	if err := parseOptions(req, httpRequest); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	switch method, named := httpRequest.Method, req.Key.Name != ""; {
	case method == http.MethodGet && named:
		req.Verb = "get"
	case method == http.MethodGet && req.List.Watch:
		req.Verb = "watch"
	case method == http.MethodGet:
		req.Verb = "list"
	case method == http.MethodDelete && !named:
		req.Verb = "deletecollection"
	case req.Kind.Namespaced && req.Key.Namespace == "":
	case method == http.MethodPost && named == (req.Subresource != ""):
		req.Verb, req.Key.Name = "create", cmp.Or(req.Key.Name, nameIn(req))
	case !named:
	case method == http.MethodPut:
		req.Verb = "update"
	case method == http.MethodPatch:
		req.PatchType = types.PatchType(contentType)
		req.Verb = patchVerb(req.PatchType)
	case method == http.MethodDelete:
		req.Verb = "delete"
	}
	if req.Verb == "" {
		return nil, apierrors.NewMethodNotSupported(req.Kind.Resource.GroupResource(), httpRequest.Method)
	}
	return req, nil
}

func parsePath(server *apiserver.Server, path string) (*apiserver.Request, error) {
	notFound := func() error {
		return apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)
	}
	var version schema.GroupVersion
	parts := strings.Split(strings.Trim(path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		version.Version, parts = parts[1], parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		version.Group, version.Version, parts = parts[1], parts[2], parts[3:]
	case parts[0] == "api", parts[0] == "apis":
		return nil, notFound()
	default:
		return nil, fmt.Errorf("a request for %s: %w", path, apiserver.ErrNotModelled)
	}
	namespace := ""
	if parts[0] == "namespaces" && len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize" {
		namespace, parts = parts[1], parts[2:]
	}
	k := server.KindAt(version.WithResource(parts[0]))
	if k == nil || !k.Namespaced && namespace != "" || k.Namespaced && namespace == "" && len(parts) > 1 {
		return nil, notFound()
	}
	parts = append(parts, "", "")
	return &apiserver.Request{Kind: k, Call: apiserver.Call{Key: k.Key(namespace, parts[1]), Subresource: parts[2]}}, nil
}

func parseOptions(req *apiserver.Request, httpRequest *http.Request) error {
	query, method := httpRequest.URL.Query(), httpRequest.Method
	if method != http.MethodGet && method != http.MethodDelete {
		err := metav1.Convert_url_Values_To_v1_PatchOptions(&query, &req.Write, nil)
		if method != http.MethodPatch || httpRequest.Header.Get("Content-Type") != string(types.ApplyPatchType) {
			program, _, _ := strings.Cut(httpRequest.UserAgent(), "/")
			req.Write.FieldManager = cmp.Or(req.Write.FieldManager, program)
		}
		return err
	}
	if err := metav1.Convert_url_Values_To_v1_ListOptions(&query, &req.List, nil); err != nil || method == http.MethodGet {
		return err
	}
	if options, ok := req.Object.(*metav1.DeleteOptions); ok {
		req.Delete = *options
		return nil
	}
	if len(req.Body) > 0 {
		return utiljson.Unmarshal(req.Body, &req.Delete)
	}
	return metav1.Convert_url_Values_To_v1_DeleteOptions(&query, &req.Delete, nil)
}

// nameIn returns the name of the object to create, or the prefix of that. The server reports a bad body.
func nameIn(req *apiserver.Request) string {
	if obj, ok := req.Object.(metav1.Object); ok {
		return cmp.Or(obj.GetName(), obj.GetGenerateName())
	}
	var obj struct {
		Metadata struct{ Name, GenerateName string }
	}
	_ = json.Unmarshal(req.Body, &obj)
	return cmp.Or(obj.Metadata.Name, obj.Metadata.GenerateName)
}
