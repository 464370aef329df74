package standin_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kcfgtool/kcfgtool/explore"
	"github.com/kcfgtool/kcfgtool/explore/kube"
	"github.com/kcfgtool/kcfgtool/explore/kube/standin"
)

var app = metav1.ObjectMeta{Namespace: "default", Name: "app"}

var selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "a"}}

const newImage = `{"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "app:2"}]}}}}`

func template(restart corev1.RestartPolicy) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels}, Spec: corev1.PodSpec{RestartPolicy: restart, Containers: []corev1.Container{{Name: "main", Image: "app:1"}}}}
}

func patch(obj client.Object, patch string, atRest bool) []kube.Action {
	return []kube.Action{{Name: "edit", AtRest: atRest, Do: func(ctx context.Context, c client.Client) error {
		return c.Patch(ctx, obj.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, []byte(patch)))
	}}}
}

// podsAlways is the invariant that the Pods satisfy holds.
func podsAlways(holds func(pods []corev1.Pod) bool) []kube.Invariant {
	return []kube.Invariant{{Name: "pods", Check: func(ctx context.Context, c client.Reader) error {
		var pods corev1.PodList
		if err := c.List(ctx, &pods); err != nil || holds(pods.Items) {
			return err
		}
		return errors.New("does not hold")
	}}}
}

// settle requires one outcome, reads obj from it and returns its Pods' phases and images.
func settle(t *testing.T, obj client.Object, cluster kube.Cluster) (pods []string) {
	if cluster.Setup == nil {
		cluster.Setup = standin.SetupWithManager
	}
	cluster.Objects, cluster.Options.Runs = []client.Object{obj}, -1
	result := kube.Check(t, cluster)
	reader, list := result.Reader(result.Outcomes[0].Objects), &corev1.PodList{}
	require.NoError(t, client.IgnoreNotFound(reader.Get(t.Context(), client.ObjectKeyFromObject(obj), obj)))
	require.NoError(t, reader.List(t.Context(), list))
	for _, pod := range list.Items {
		pods = append(pods, fmt.Sprint(pod.Spec.Hostname, " ", pod.Status.Phase, " ", pod.Spec.Containers[0].Image))
	}
	return pods
}

func TestAnIndexedJobRunsEachIndexWithinItsParallelism(t *testing.T) {
	job := &batchv1.Job{ObjectMeta: app, Spec: batchv1.JobSpec{
		Completions: ptr.To(int32(3)), Parallelism: ptr.To(int32(2)), CompletionMode: ptr.To(batchv1.IndexedCompletion),
		Suspend: ptr.To(true), Template: template(corev1.RestartPolicyNever),
	}}
	assert.Empty(t, settle(t, job.DeepCopy(), kube.Cluster{}))
	pods := settle(t, job, kube.Cluster{
		Actions: patch(job, `{"spec": {"suspend": false}}`, true),
		Invariants: podsAlways(func(pods []corev1.Pod) bool {
			return len(pods) < 3 || pods[0].Status.Phase == corev1.PodSucceeded || pods[1].Status.Phase == corev1.PodSucceeded
		}),
	})
	assert.Equal(t, []string{"app-0 Succeeded app:1", "app-1 Succeeded app:1", "app-2 Succeeded app:1"}, pods)
	assert.Equal(t, batchv1.JobComplete, job.Status.Conditions[2].Type)
}

func TestAJobFailsPastItsBackoffLimit(t *testing.T) {
	job := &batchv1.Job{ObjectMeta: app, Spec: batchv1.JobSpec{BackoffLimit: ptr.To(int32(1)), Template: template(corev1.RestartPolicyNever)}}
	pods := settle(t, job, kube.Cluster{Setup: func(mgr manager.Manager) error {
		return errors.Join(standin.Jobs{}.SetupWithManager(mgr), standin.Pods{Fails: func(*corev1.Pod) bool { return true }}.SetupWithManager(mgr))
	}})
	assert.Equal(t, []string{" Failed app:1", " Failed app:1"}, pods)
	assert.Equal(t, batchv1.JobFailed, job.Status.Conditions[1].Type)
}

func TestAJobEndsAtItsDeadlineAndGoesAfterItsTimeToLive(t *testing.T) {
	stuck := kube.Cluster{Setup: func(mgr manager.Manager) error {
		return errors.Join(standin.Jobs{}.SetupWithManager(mgr), standin.Pods{NeverStarts: func(*corev1.Pod) bool { return true }}.SetupWithManager(mgr))
	}}
	job := &batchv1.Job{ObjectMeta: app, Spec: batchv1.JobSpec{ActiveDeadlineSeconds: ptr.To[int64](60), Template: template(corev1.RestartPolicyNever)}}
	failed := job.DeepCopy()
	assert.Empty(t, settle(t, failed, stuck))
	assert.Equal(t, batchv1.JobReasonDeadlineExceeded, failed.Status.Conditions[1].Reason)

	job.Spec.TTLSecondsAfterFinished = ptr.To[int32](60)
	assert.Empty(t, settle(t, job, kube.Cluster{}))
	assert.Empty(t, job.UID, "it is gone")
}

func TestAJobPolicyThatIsNotFollowedIsReported(t *testing.T) {
	job := &batchv1.Job{ObjectMeta: app, Spec: batchv1.JobSpec{
		CompletionMode: ptr.To(batchv1.IndexedCompletion), Template: template(corev1.RestartPolicyNever),
		SuccessPolicy: &batchv1.SuccessPolicy{Rules: []batchv1.SuccessPolicyRule{{SucceededCount: ptr.To[int32](1)}}},
	}}
	result, err := kube.Explore(t.Context(), kube.Cluster{Setup: standin.SetupWithManager, Objects: []client.Object{job}, Options: explore.Options{Runs: -1}})
	require.NoError(t, err)
	assert.Contains(t, result.String(), "follows no podFailurePolicy")
}

func statefulSet() *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: app, Spec: appsv1.StatefulSetSpec{Replicas: ptr.To(int32(3)), Selector: selector, Template: template("")}}
}

func TestAStatefulSetStartsInOrderAndScalesDown(t *testing.T) {
	set := statefulSet()
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: apiresource.MustParse("1Gi")}},
	}}}
	pods := settle(t, set, kube.Cluster{
		Actions: patch(set, `{"spec": {"replicas": 1}}`, true),
		Invariants: podsAlways(func(pods []corev1.Pod) bool {
			return len(pods) < 2 || pods[len(pods)-2].Status.Phase == corev1.PodRunning && pods[1].Spec.Volumes[0].PersistentVolumeClaim.ClaimName == "data-app-1"
		}),
	})
	assert.Equal(t, []string{"app-0 Running app:1"}, pods)
	assert.Equal(t, [2]int32{1, 1}, [2]int32{set.Status.Replicas, set.Status.ReadyReplicas})
}

func TestAStatefulSetRollsDownToItsPartition(t *testing.T) {
	for partition, want := range [][]string{
		{"app-1 Running app:2", "app-2 Running app:2", "app-3 Running app:2"},
		{"app-1 Running app:1", "app-2 Running app:2", "app-3 Running app:2"},
	} {
		set := statefulSet()
		set.Spec.PodManagementPolicy, set.Spec.Ordinals = appsv1.ParallelPodManagement, &appsv1.StatefulSetOrdinals{Start: 1}
		set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: ptr.To(int32(partition))}
		assert.Equal(t, want, settle(t, set, kube.Cluster{Actions: patch(set, newImage, true)}))
		assert.Equal(t, partition == 0, set.Status.CurrentRevision == set.Status.UpdateRevision)
	}
}

func TestADeploymentReplacesItsPodsWheneverItIsEdited(t *testing.T) {
	for strategy, most := range map[appsv1.DeploymentStrategyType]int{appsv1.RollingUpdateDeploymentStrategyType: 3, appsv1.RecreateDeploymentStrategyType: 2} {
		deployment := &appsv1.Deployment{ObjectMeta: app, Spec: appsv1.DeploymentSpec{
			Replicas: ptr.To(int32(2)), Strategy: appsv1.DeploymentStrategy{Type: strategy}, Selector: selector, Template: template(""),
		}}
		pods := settle(t, deployment, kube.Cluster{
			Actions: patch(deployment, newImage, false),
			Invariants: []kube.Invariant{{Name: "surge", Check: func(ctx context.Context, c client.Reader) error {
				var list appsv1.ReplicaSetList
				err, total := c.List(ctx, &list), 0
				for _, set := range list.Items {
					total += int(*set.Spec.Replicas)
				}
				if total > most {
					return fmt.Errorf("%d Pods are asked for", total)
				}
				return err
			}}},
		})
		assert.Equal(t, []string{" Running app:2", " Running app:2"}, pods)
		assert.Equal(t, "NewReplicaSetAvailable", deployment.Status.Conditions[1].Reason)
	}
}

func TestAPodOnANodeGoesAfterItsGracePeriodStarts(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: app, Spec: template("").Spec}
	pod.Spec.NodeName = "node"
	remove := kube.Action{Name: "delete", Do: func(ctx context.Context, c client.Client) error { return c.Delete(ctx, pod) }}
	assert.Empty(t, settle(t, pod, kube.Cluster{Actions: []kube.Action{remove}}))
}
