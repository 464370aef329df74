package standin_test

import (
	"context"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kcfgtool/kcfgtool/explore/kube"
	"github.com/kcfgtool/kcfgtool/explore/kube/standin"
)

func Example() {
	ctx := context.Background()
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "backup"}}
	job.Spec.Completions, job.Spec.Parallelism = ptr.To(int32(3)), ptr.To(int32(2))
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	job.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: "backup:1"}}

	result, err := kube.Explore(ctx, kube.Cluster{Setup: standin.SetupWithManager, Objects: []client.Object{job}})
	if err != nil {
		panic(err)
	}
	for _, outcome := range result.Outcomes {
		err := result.Reader(outcome.Objects).Get(ctx, client.ObjectKeyFromObject(job), job)
		fmt.Println(job.Status.Succeeded, job.Status.Conditions[1].Type, err)
	}
	// Output: 3 Complete <nil>
}
