package transport

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// A format is how a client wants objects of a kind.
type format struct {
	kind         *apiserver.Kind
	metadataOnly bool
}

func (f format) typeMeta(suffix string) string {
	if f.metadataOnly {
		return `"apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadata` + suffix + `"`
	}
	return `"apiVersion":"` + f.kind.GVK.GroupVersion().String() + `","kind":"` + f.kind.GVK.Kind + suffix + `"`
}

func (f format) object(o *apiserver.Object) string {
	if f.metadataOnly {
		return `{` + f.typeMeta("") + `,"metadata":` + encode(o.Meta()) + `}`
	}
	return o.JSON()
}

func (f format) list(items []*apiserver.Object, version uint64, next string) string {
	encoded := make([]string, len(items))
	for i, o := range items {
		encoded[i] = f.object(o)
		if f.kind.Builtin && !f.metadataOnly {
			encoded[i] = withoutType(o)
		}
	}
	metadata := metav1.ListMeta{ResourceVersion: strconv.FormatUint(version, 10), Continue: next}
	return `{` + f.typeMeta("List") + `,"metadata":` + encode(metadata) + `,"items":[` + strings.Join(encoded, ",") + `]}`
}

// withoutType returns o as an item of a list of a built-in kind, which names the kind only once.
func withoutType(o *apiserver.Object) string {
	k, text := o.Kind().GVK, o.JSON()
	// With sorted keys, these two nearly always lie just so. If not, a client copes with them.
	rest, starts := strings.CutPrefix(text, `{"apiVersion":"`+k.GroupVersion().String()+`",`)
	if before, after, found := strings.Cut(rest, `"kind":"`+k.Kind+`","metadata":`); starts && found && strings.Count(before, "{") == strings.Count(before, "}") {
		return "{" + before + `"metadata":` + after
	}
	return text
}

// encode is for API types, which can always be marshalled.
func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func encodeStatus(status metav1.Status) string {
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return encode(status)
}

func statusResponse(status metav1.Status) *http.Response {
	return jsonResponse(int(cmp.Or(status.Code, http.StatusInternalServerError)), encodeStatus(status))
}

func jsonResponse(code int, body string) *http.Response {
	return streamResponse(code, io.NopCloser(strings.NewReader(body)))
}

func streamResponse(code int, body io.ReadCloser) *http.Response {
	return &http.Response{
		StatusCode: code, Status: http.StatusText(code), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: body, ContentLength: -1,
	}
}
