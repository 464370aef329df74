package apiserver_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

// BenchmarkGetAndUpdate compares one read and one effective write with controller-runtime's fake client.
func BenchmarkGetAndUpdate(b *testing.B) {
	for _, peer := range []struct {
		name string
		client.Client
	}{{"apiserver", newWorld(b).client()}, {"fake", fake.NewClientBuilder().Build()}} {
		cm := &corev1.ConfigMap{ObjectMeta: named("settings")}
		require.NoError(b, peer.Create(b.Context(), cm))
		b.Run(peer.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if err := peer.Get(b.Context(), client.ObjectKeyFromObject(cm), cm); err != nil {
					b.Fatal(err)
				}
				cm.Data = map[string]string{"count": strconv.Itoa(i)}
				if err := peer.Update(b.Context(), cm); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
