package cases

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kcfgtool/kcfgtool/explore/kube"
	"github.com/kcfgtool/kcfgtool/explore/kube/standin"
)

var (
	kubelet      = standin.Pods{}.SetupWithManager
	deployments  = standin.Deployments{}.SetupWithManager
	statefulSets = standin.StatefulSets{}.SetupWithManager
	jobs         = standin.Jobs{}.SetupWithManager
)

func configMaps(ctx Ctx, r client.Reader) (names []string) {
	var l corev1.ConfigMapList
	_ = r.List(ctx, &l, client.InNamespace(ns))
	for _, c := range l.Items {
		names = append(names, c.Name)
	}
	return names
}

func endsWithConfigMaps(n int) []kube.Invariant {
	return finally(func(ctx Ctx, r client.Reader) error {
		if got := configMaps(ctx, r); len(got) != n {
			return fmt.Errorf("%d ConfigMaps, not %d", len(got), n)
		}
		return nil
	})
}

func deployment(n int32) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: named("d"), Spec: appsv1.DeploymentSpec{Replicas: &n, Selector: selector, Template: template("old")}}
}

func statefulSet(n int32) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: named("s"), Spec: appsv1.StatefulSetSpec{Replicas: &n, Selector: selector, Template: template("old")}}
}

func job() *batchv1.Job {
	j := &batchv1.Job{ObjectMeta: named("j"), Spec: batchv1.JobSpec{BackoffLimit: ptr.To(int32(0)), Template: template("old")}}
	j.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return j
}

func pods(ctx Ctx, r client.Reader) []corev1.Pod {
	var l corev1.PodList
	_ = r.List(ctx, &l, client.InNamespace(ns))
	return l.Items
}

func merge(ctx Ctx, c client.Client, o client.Object, patch string) error {
	return c.Patch(ctx, o, client.RawPatch("application/merge-patch+json", []byte(patch)))
}

func endsWithImages(want string) []kube.Invariant {
	return finally(func(ctx Ctx, r client.Reader) error {
		got := ""
		for _, p := range pods(ctx, r) {
			got += p.Spec.Containers[0].Image + " "
		}
		if got != want {
			return fmt.Errorf("the images are %q", got)
		}
		return nil
	})
}

const newImage = `"template":{"spec":{"containers":[{"name":"c","image":"new"}]}}`

// operator is correct: app makes a set and mirrors its readiness, set makes Pods, members lists the ready ones.
func operator(apps, replicas int) kube.Cluster {
	ready := func(ctx Ctx, c client.Client, app string) (names []string, total int) {
		var l corev1.PodList
		_ = c.List(ctx, &l, client.InNamespace(ns), client.MatchingLabels{"app": app})
		for _, p := range l.Items {
			if p.Status.Phase == corev1.PodRunning {
				names = append(names, p.Name)
			}
		}
		slices.Sort(names)
		return names, len(l.Items)
	}
	app := onWidget("app", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
		set := &appsv1.ReplicaSet{ObjectMeta: named(w.Name)}
		if _, err := controllerutil.CreateOrUpdate(ctx, c, set, func() error {
			set.Spec.Replicas = ptr.To(int32(replicas))
			if set.Spec.Selector == nil {
				set.Spec.Selector, set.Spec.Template = selector, template("i")
			}
			return controllerutil.SetControllerReference(w, set, scheme)
		}); err != nil {
			return done, err
		}
		return done, setPhase(ctx, c, w, fmt.Sprint(int(set.Status.ReadyReplicas) == replicas))
	}, owns(&appsv1.ReplicaSet{}))
	set := func(mgr manager.Manager) error {
		c := mgr.GetClient()
		return builder.ControllerManagedBy(mgr).Named("set").For(&appsv1.ReplicaSet{}).Owns(&corev1.Pod{}).Complete(
			reconcile.Func(func(ctx Ctx, req reconcile.Request) (Result, error) {
				var s appsv1.ReplicaSet
				if err := c.Get(ctx, req.NamespacedName, &s); err != nil {
					return done, client.IgnoreNotFound(err)
				}
				names, total := ready(ctx, c, s.Name)
				for i := total; i < replicas; i++ {
					p := &corev1.Pod{Spec: podSpec("i"), ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: fmt.Sprint(s.Name, "-", i), Labels: map[string]string{"app": s.Name}}}
					_ = controllerutil.SetControllerReference(&s, p, scheme)
					if err := c.Create(ctx, p); client.IgnoreAlreadyExists(err) != nil {
						return done, err
					}
				}
				s.Status.Replicas, s.Status.ReadyReplicas = int32(replicas), int32(len(names))
				return done, c.Status().Update(ctx, &s)
			}))
	}
	members := onWidget("members", func(ctx Ctx, c client.Client, w *Widget) (Result, error) {
		names, _ := ready(ctx, c, w.Name)
		o := cm(w.Name)
		_, err := controllerutil.CreateOrUpdate(ctx, c, o, func() error {
			o.Data = map[string]string{"members": strings.Join(names, ",")}
			return controllerutil.SetControllerReference(w, o, scheme)
		})
		return done, err
	}, owns(&corev1.ConfigMap{}), func(b *builder.Builder) {
		b.Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(func(_ Ctx, o client.Object) []reconcile.Request {
			return []reconcile.Request{{NamespacedName: key(o.GetLabels()["app"])}}
		}))
	})
	c := kube.Cluster{Setup: all(app, set, members, kubelet)}
	for i := range apps {
		c.Objects = append(c.Objects, widget(fmt.Sprint("w", i)))
	}
	return c
}
