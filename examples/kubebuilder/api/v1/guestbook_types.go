// Package v1 holds the API of a small project with kubebuilder's layout.
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Guestbook has a page with a greeting.
type Guestbook struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              GuestbookSpec   `json:"spec"`
	Status            GuestbookStatus `json:"status,omitzero"`
}

// GuestbookSpec is what the user asks for.
type GuestbookSpec struct {
	Greeting string `json:"greeting,omitempty"`
}

// GuestbookStatus says whether the page exists.
type GuestbookStatus struct {
	Ready bool `json:"ready,omitempty"`
}

// A GuestbookList is what a cache lists.
type GuestbookList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Guestbook `json:"items"`
}

// AddToScheme registers the types.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "webapp.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Guestbook{}, &GuestbookList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// DeepCopyObject implements runtime.Object.
func (g *Guestbook) DeepCopyObject() runtime.Object {
	return &Guestbook{g.TypeMeta, *g.DeepCopy(), g.Spec, g.Status}
}

// DeepCopyObject implements runtime.Object.
func (l *GuestbookList) DeepCopyObject() runtime.Object {
	copied := &GuestbookList{l.TypeMeta, l.ListMeta, nil}
	for _, g := range l.Items {
		copied.Items = append(copied.Items, *g.DeepCopyObject().(*Guestbook))
	}
	return copied
}
