package apiserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/utils/ptr"
)

// readManifests reads a file, or the YAML and JSON files directly in a directory.
func (s *Server) readManifests(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	files := []string{path}
	if info.IsDir() {
		entries, err := os.ReadDir(path)
		if err != nil {
			return err
		}
		files = nil
		for _, entry := range entries {
			if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	total := 0
	for _, file := range files {
		used, err := s.readManifestFile(file)
		if err != nil {
			return err
		}
		total += used
	}
	if total == 0 {
		return fmt.Errorf("%s: holds no CustomResourceDefinition, webhook configuration or role", path)
	}
	return nil
}

func (s *Server) readManifestFile(name string) (used int, err error) {
	file, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	decoder := yaml.NewYAMLOrJSONDecoder(file, 4096)
	for number := 1; ; number++ {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return used, nil
		}
		relevant := false
		if err == nil && len(document) > 0 {
			relevant, err = s.addManifest(document)
		}
		if err != nil {
			return 0, fmt.Errorf("%s: document %d: %w", name, number, err)
		}
		if relevant {
			used++
		}
	}
}

func (s *Server) addManifest(document []byte) (relevant bool, err error) {
	var header metav1.TypeMeta
	if err := json.Unmarshal(document, &header); err != nil {
		return false, err
	}
	switch header.Kind {
	case "CustomResourceDefinition":
		return true, s.addDefinition(document)
	case "Role", "ClusterRole":
		return true, s.addRole(document)
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		// The fields that matter here are common to both.
		var configuration admissionregistrationv1.ValidatingWebhookConfiguration
		if err := json.Unmarshal(document, &configuration); err != nil {
			return false, err
		}
		for _, webhook := range configuration.Webhooks {
			rule, err := newWebhookRule(webhook, header.Kind == "MutatingWebhookConfiguration")
			if err != nil {
				return false, fmt.Errorf("webhook %s: %w", webhook.Name, err)
			}
			s.webhooks = append(s.webhooks, rule)
		}
		return true, nil
	}
	return false, nil
}

func (s *Server) addDefinition(document []byte) error {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := json.Unmarshal(document, &crd); err != nil {
		return err
	}
	spec := crd.Spec
	if spec.Group == "" || spec.Names.Kind == "" || spec.Names.Plural == "" || len(spec.Versions) == 0 ||
		spec.Scope != "Namespaced" && spec.Scope != "Cluster" {
		return errors.New("a CustomResourceDefinition needs spec.group, names.kind, names.plural, versions, and the scope Namespaced or Cluster")
	}
	for _, version := range spec.Versions {
		gvk := schema.GroupVersionKind{Group: spec.Group, Version: version.Name, Kind: spec.Names.Kind}
		if !version.Served {
			delete(s.kinds, gvk)
			continue
		}
		if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			return fmt.Errorf("version %s of %s has no schema.openAPIV3Schema", version.Name, gvk.Kind)
		}
		k := s.kinds[gvk]
		if k == nil {
			k = newKind(gvk, nil)
			s.kinds[gvk] = k
		}
		var err error
		if k.schema, err = newCustomSchema(version.Schema.OpenAPIV3Schema); err != nil {
			return fmt.Errorf("the schema of %s %s: %w", gvk.Kind, version.Name, err)
		}
		k.Resource.Resource = spec.Names.Plural
		k.Namespaced = spec.Scope == "Namespaced"
		subresources := ptr.Deref(version.Subresources, apiextensionsv1.CustomResourceSubresources{})
		k.hasStatus = subresources.Status != nil
		if scale := subresources.Scale; scale != nil {
			k.scale = &scalePaths{scale.SpecReplicasPath, scale.StatusReplicasPath, ptr.Deref(scale.LabelSelectorPath, "")}
		}
		for _, selectable := range version.SelectableFields {
			k.selectable = append(k.selectable, strings.TrimPrefix(selectable.JSONPath, "."))
		}
	}
	return nil
}
