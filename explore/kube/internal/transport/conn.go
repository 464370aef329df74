package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

// A Conn is one process's connection to a [Store]. It is an http.RoundTripper that opens no socket.
// Set its fields before the first request.
type Conn struct {
	// Around, if set, wraps each request but those for discovery and the writes of Events, on the
	// caller's goroutine. It may block, and may return an error before or after calling do. An API
	// status is sent as that, and any other error as a broken connection.
	Around func(ctx context.Context, call apiserver.Call, do func() error) error
	// HoldEvents keeps each event in its [Watch] until that is told to deliver it.
	HoldEvents bool

	store *Store
	// The store's lock guards these.
	closed bool
	behind map[schema.GroupKind]int
}

var errClosed = errors.New("the connection to the API server is closed")

// Connect returns a new connection.
func (s *Store) Connect() *Conn { return &Conn{store: s, behind: map[schema.GroupKind]int{}} }

// Config returns a configuration whose clients use the connection, and are not throttled.
func (c *Conn) Config() *rest.Config {
	return &rest.Config{
		Host: "http://kubernetes.invalid", Transport: c, QPS: -1,
		ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeJSON},
	}
}

// StartBehind has the first informer for a kind start from the state before its last n writes,
// as when it reaches an API server that lags. Its watch then brings those writes.
func (c *Conn) StartBehind(kind schema.GroupKind, n int) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	c.behind[kind] = n
}

// Close ends the connection's watches, and fails its later requests and those that are held.
func (c *Conn) Close() {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	c.closed = true
	for _, w := range slices.Clone(c.store.watches) {
		if w.conn == c {
			w.end()
		}
	}
}

// RoundTrip implements [http.RoundTripper].
func (c *Conn) RoundTrip(httpRequest *http.Request) (*http.Response, error) {
	response, err := c.respond(httpRequest)
	var status apierrors.APIStatus
	switch {
	case errors.As(err, &status):
		response = statusResponse(status.Status())
	case errors.Is(c.store.notModelled.note(err), apiserver.ErrNotModelled):
		response = statusResponse(metav1.Status{Status: metav1.StatusFailure, Code: http.StatusNotImplemented, Message: err.Error()})
	case err != nil:
		return nil, err
	}
	response.Request = httpRequest
	return response, nil
}

func (c *Conn) respond(httpRequest *http.Request) (response *http.Response, err error) {
	body, err := readBody(httpRequest)
	ctx := httpRequest.Context()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if document, found := c.store.discovery.get(httpRequest.URL.Path); found {
		return jsonResponse(http.StatusOK, document), nil
	}
	req, err := parseRequest(c.store.core.Server, httpRequest, body)
	if err != nil {
		return nil, err
	}
	if isDropped(req) {
		return acceptEvent(req), nil
	}
	format := format{req.Kind, strings.Contains(httpRequest.Header.Get("Accept"), "as=PartialObjectMetadata")}
	do := func() (err error) {
		response, err = c.serve(ctx, req, format)
		return c.store.notModelled.note(err)
	}
	if c.Around == nil {
		err = do()
		return response, err
	}
	if err = c.Around(ctx, req.Call, do); err == nil && response == nil {
		err = errors.New("the request was dropped")
	} else if err != nil && response != nil {
		_ = response.Body.Close() // It may be a watch.
	}
	return response, err
}

func readBody(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return nil, nil
	}
	defer req.Body.Close()
	body := bytes.NewBuffer(make([]byte, 0, max(req.ContentLength, 0)+bytes.MinRead))
	_, err := body.ReadFrom(req.Body)
	return body.Bytes(), err
}

func acceptEvent(req *apiserver.Request) *http.Response {
	return jsonResponse(http.StatusOK, fmt.Sprintf(`{"apiVersion":%q,"kind":"Event","metadata":{"name":%q,"namespace":%q}}`,
		req.Kind.GVK.GroupVersion(), req.Key.Name, req.Key.Namespace))
}

func (c *Conn) serve(ctx context.Context, req *apiserver.Request, format format) (*http.Response, error) {
	s := c.store
	s.lock.Lock()
	defer s.lock.Unlock()
	if c.closed {
		return nil, errClosed
	}
	if err := s.core.Server.Authorize(req); err != nil {
		return nil, err
	}
	if req.Verb == "watch" {
		return c.watch(ctx, req, format)
	}
	if req.Verb == "list" && req.List.ResourceVersion == "0" && c.behind[req.Key.Kind] > 0 {
		q, err := req.Kind.Query(req.Key.Namespace, &req.List)
		if err != nil {
			return nil, err
		}
		items, version := c.initialState(q)
		return jsonResponse(http.StatusOK, format.list(items, version, "")), nil
	}
	answer, err := s.core.Do(ctx, req)
	switch {
	case err != nil:
		return nil, err
	case req.Verb == "list" || req.Verb == "deletecollection":
		return jsonResponse(http.StatusOK, format.list(answer.Items, s.version, answer.Continue)), nil
	case answer.Object == nil:
		return statusResponse(metav1.Status{Status: metav1.StatusSuccess, Code: http.StatusCreated}), nil
	case answer.Created:
		return jsonResponse(http.StatusCreated, format.object(answer.Object)), nil
	}
	return jsonResponse(http.StatusOK, format.object(answer.Object)), nil
}

// initialState returns what an informer starts from, and its version.
func (c *Conn) initialState(q *apiserver.Query) ([]*apiserver.Object, uint64) {
	n := c.behind[q.Kind]
	if n == 0 {
		return apiserver.Sorted(storage{c.store}.List(q)), c.store.version
	}
	delete(c.behind, q.Kind)
	return storage{c.store}.listBefore(q, n)
}
