package apiserver_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
)

func Example() {
	server, err := apiserver.New(apiserver.Config{})
	if err != nil {
		panic(err)
	}
	store := apiserver.NewMemory()
	store.OnChange = func(_, new *apiserver.Object) { fmt.Println("stored", new.Key(), new.Fields()["data"]) }
	c, ctx := server.Client(apiserver.Session{Store: store}), context.Background()

	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "settings"}}
	fmt.Println(c.Create(ctx, settings))
	stale := settings.DeepCopy()
	fmt.Println(c.Update(ctx, settings)) // changes nothing, so nothing is stored

	settings.Data = map[string]string{"mode": "fast"}
	fmt.Println(c.Update(ctx, settings))
	fmt.Println("conflict:", apierrors.IsConflict(c.Update(ctx, stale)))
	// Output:
	// stored ConfigMap default/settings <nil>
	// <nil>
	// <nil>
	// stored ConfigMap default/settings map[mode:fast]
	// <nil>
	// conflict: true
}
