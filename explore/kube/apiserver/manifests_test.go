package apiserver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

func serverFor(t *testing.T, manifest string) (*apiserver.Server, error) {
	file := filepath.Join(t.TempDir(), "crd.yaml")
	require.NoError(t, os.WriteFile(file, []byte(manifest), 0o600))
	return apiserver.New(apiserver.Config{Scheme: testScheme(t), Manifests: []string{file}})
}

func TestAManifestDefaultsPrunesAndValidates(t *testing.T) {
	clean, err := os.ReadFile("testdata/manifests/definitions.yaml")
	require.NoError(t, err)
	for _, manifest := range []string{string(clean), strings.ReplaceAll("---\n# notes\n---\n"+string(clean)+"---\n", "\n", "\r\n")} {
		server, err := serverFor(t, manifest)
		require.NoError(t, err)
		c, w := transport.NewClient(server, transport.Session{Store: transport.NewMemory()}), untyped("Widget", "w")
		require.NoError(t, c.Create(t.Context(), namespace("ns")))
		w.Object["spec"] = map[string]any{"unknown": 1, "tags": nil, "parts": []map[string]string{{"name": "a"}}}
		require.NoError(t, c.Create(t.Context(), w))
		assert.Equal(t, map[string]any{"colour": "grey", "parts": []any{map[string]any{"name": "a", "count": int64(1)}}}, w.Object["spec"])

		err = c.Patch(t.Context(), w, mergePatch(`{"spec": {"size": 9}}`))
		assert.True(t, apierrors.IsInvalid(err))
		assert.ErrorContains(t, err, "spec.size")
	}
}

func TestBadManifestsAreNamed(t *testing.T) {
	const crd = "kind: CustomResourceDefinition\nspec: {group: g, scope: Cluster, names: {kind: K, plural: ks}, versions: "
	for manifest, want := range map[string]string{
		"":                                  "crd.yaml: holds no CustomResourceDefinition",
		"kind: Pod":                         "crd.yaml: holds no CustomResourceDefinition",
		"kind: Pod\n---\n: : [":             "crd.yaml: document 2",
		"- a list":                          "crd.yaml: document 1",
		"kind: CustomResourceDefinition":    "needs spec.group",
		crd + "[{name: v1, served: true}]}": "version v1 of K has no schema",
		crd + "[{name: v1, served: true, schema: {openAPIV3Schema: {properties: 3}}}]}":            "openAPIV3Schema.properties",
		crd + "[{name: v1, served: true, schema: {openAPIV3Schema: {properties: {a: null}}}}]}":    "the schema of K v1",
		crd + "[{name: v1, served: true, schema: {openAPIV3Schema: {items: {$ref: '#/other'}}}}]}": "the schema of K v1",
		"kind: MutatingWebhookConfiguration\nwebhooks: [{name: w, matchConditions: [{name: c}]}]":  "webhook w: matchConditions: not modelled",
	} {
		_, err := serverFor(t, manifest)
		assert.ErrorContains(t, err, want, manifest)
	}
}

func TestConfiguredWebhooksMustBeServed(t *testing.T) {
	server, _ := testServer(t)
	_, err := server.Admission(nil)
	assert.ErrorContains(t, err, "nothing serves its path /paint")
	err = transport.NewClient(server, transport.Session{Store: transport.NewMemory()}).Create(t.Context(), namespace("ns"))
	assert.ErrorIs(t, err, apiserver.ErrNotModelled)
}
