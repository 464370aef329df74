package standin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// limits returns how many Pods a rollout may have above, and lack below, the number wanted.
func (o *rollout) limits() (surge, unavailable int32) {
	rolling, wanted := o.Spec.Strategy.RollingUpdate, int(*o.Spec.Replicas)
	if rolling == nil {
		return 0, 0
	}
	// The server has validated both.
	above, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, wanted, true)
	below, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, wanted, false)
	if above == 0 {
		below = max(below, 1)
	}
	return int32(above), int32(min(below, wanted))
}

func (o *rollout) sizeAnnotations() map[string]string {
	surge, _ := o.limits()
	return map[string]string{desiredKey: fmt.Sprint(*o.Spec.Replicas), mostKey: fmt.Sprint(*o.Spec.Replicas + surge)}
}

func (o *rollout) scale(ctx context.Context, set *appsv1.ReplicaSet, replicas int32) error {
	annotations := labels.Merge(set.Annotations, o.sizeAnnotations())
	if size(set) == replicas && maps.Equal(annotations, set.Annotations) {
		return nil
	}
	set.Spec.Replicas, set.Annotations = &replicas, annotations
	return o.Update(ctx, set)
}

// roll grows the newest ReplicaSet as far as the surge allows, or else shrinks the old ones as far as availability does.
func (o *rollout) roll(ctx context.Context) error {
	wanted := *o.Spec.Replicas
	surge, unavailable := o.limits()
	room := max(wanted+surge-sum(o.all(), size), 0)
	if o.newest == nil {
		if err := o.createNewest(ctx, min(room, wanted)); err != nil {
			return err
		}
	} else if target := min(size(o.newest)+room, wanted); target != size(o.newest) {
		return o.scale(ctx, o.newest, target)
	}
	needed := wanted - unavailable
	spare := sum(o.all(), size) - needed - (size(o.newest) - available(o.newest))
	if spare <= 0 {
		return nil
	}
	// Pods that are not available go first, since that costs nothing.
	if err := o.shrinkOld(ctx, spare, func(set *appsv1.ReplicaSet) int32 { return size(set) - available(set) }); err != nil {
		return err
	}
	return o.shrinkOld(ctx, sum(o.all(), available)-needed, size)
}

func (o *rollout) shrinkOld(ctx context.Context, total int32, most func(*appsv1.ReplicaSet) int32) error {
	for _, set := range o.old {
		if n := min(total, most(set)); n > 0 {
			if err := o.scale(ctx, set, size(set)-n); err != nil {
				return err
			}
			total -= n
		}
	}
	return nil
}

// recreate starts the new Pods only when the old ones have gone.
func (o *rollout) recreate(ctx context.Context) error {
	if sum(o.old, size) > 0 {
		return o.shrinkOld(ctx, math.MaxInt32, size)
	}
	children := ownership[*corev1.Pod]{Client: o.Client, owner: replicaSetKind, newList: func() client.ObjectList { return &corev1.PodList{} }}
	for _, set := range o.old {
		pods, err := children.controlledBy(ctx, client.ObjectKeyFromObject(set))
		if err != nil || running(set) > 0 || count(pods, isFinished) < int32(len(pods)) {
			return err
		}
	}
	if o.newest == nil {
		return o.createNewest(ctx, *o.Spec.Replicas)
	}
	return o.scale(ctx, o.newest, *o.Spec.Replicas)
}

// resize follows a change of replicas without advancing the rollout. In the middle of one, each ReplicaSet keeps its share.
func (o *rollout) resize(ctx context.Context) error {
	wanted, all := *o.Spec.Replicas, o.all()
	active := where(all, func(set *appsv1.ReplicaSet) bool { return size(set) > 0 })
	switch {
	case len(all) == 0:
		return nil
	case len(active) == 0:
		return o.scale(ctx, all[len(all)-1], wanted)
	case len(active) == 1:
		return o.scale(ctx, active[0], wanted)
	case o.newest != nil && size(o.newest) == wanted && number(o.newest, desiredKey) == wanted && available(o.newest) == wanted:
		return o.shrinkOld(ctx, math.MaxInt32, size)
	case o.Spec.Strategy.RollingUpdate == nil:
		return nil
	}
	surge, _ := o.limits()
	allowed := min(wanted, 1) * (wanted + surge)
	left := allowed - sum(active, size)
	if left > 0 {
		slices.Reverse(active) // Of two of a size, the newer grows first and the older shrinks first.
	}
	slices.SortStableFunc(active, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(size(b), size(a)) })
	targets := make([]int32, len(active))
	for i, set := range active {
		share := float64(size(set)) / float64(cmp.Or(number(set, mostKey), sum(active, size)))
		change := int32(math.Round(share*float64(allowed))) - size(set)
		if left >= 0 {
			change = min(left, 1) * min(change, left)
		} else {
			change = max(change, left)
		}
		targets[i], left = size(set)+change, left-change
	}
	targets[0] = max(targets[0]+left, 0)
	for i, set := range active {
		if err := o.scale(ctx, set, targets[i]); err != nil {
			return err
		}
	}
	return nil
}
