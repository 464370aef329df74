package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// revisionData is what a ControllerRevision holds: a patch that restores a StatefulSet's template.
type revisionData struct {
	Spec struct {
		Template struct {
			Patch string `json:"$patch"`
			corev1.PodTemplateSpec
		} `json:"template"`
	} `json:"spec"`
}

func templateOf(revision *appsv1.ControllerRevision) (*corev1.PodTemplateSpec, error) {
	var data revisionData
	err := json.Unmarshal(revision.Data.Raw, &data)
	return &data.Spec.Template.PodTemplateSpec, err
}

// findRevisions sorts history, and makes the revision of the set's template the latest.
func (o *ordinals) findRevisions(ctx context.Context, history []*appsv1.ControllerRevision) (err error) {
	slices.SortStableFunc(history, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
	hash, next := templateHash(&o.set.Spec.Template), int64(1)
	for _, revision := range history {
		if revision.Name == o.set.Name+"-"+hash {
			o.update = revision
		}
		if revision.Name == o.set.Status.CurrentRevision {
			o.current = revision
		}
		next = revision.Revision + 1
	}
	switch {
	case o.update == nil:
		var data revisionData
		data.Spec.Template.Patch, data.Spec.Template.PodTemplateSpec = "replace", o.set.Spec.Template
		o.update = &appsv1.ControllerRevision{Revision: next, ObjectMeta: metav1.ObjectMeta{
			Namespace: o.set.Namespace, Name: o.set.Name + "-" + hash, OwnerReferences: controllerRef(o.set, statefulSetKind),
			Labels: labels.Merge(o.set.Spec.Template.Labels, labels.Set{"controller.kubernetes.io/hash": hash}),
		}}
		if o.update.Data.Raw, err = json.Marshal(data); err == nil {
			// One of that name may be left from an earlier set, which the garbage collector has yet to delete.
			err = client.IgnoreAlreadyExists(o.Create(ctx, o.update))
		}
	case o.update != history[len(history)-1]:
		o.update.Revision = next
		err = o.Update(ctx, o.update)
	}
	o.current = cmp.Or(o.current, o.update)
	return err
}

// trimHistory deletes the oldest revisions that nothing uses, down to the limit.
func (o *ordinals) trimHistory(ctx context.Context, history []*appsv1.ControllerRevision, pods []*corev1.Pod) (err error) {
	unused := where(history, func(revision *appsv1.ControllerRevision) bool {
		return revision != o.current && revision != o.update &&
			!slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Labels[appsv1.StatefulSetRevisionLabel] == revision.Name })
	})
	if limit := int(*o.set.Spec.RevisionHistoryLimit); limit >= 0 {
		for _, revision := range unused[:max(len(unused)-limit, 0)] {
			err = cmp.Or(err, remove(ctx, o, revision))
		}
	}
	return err
}
