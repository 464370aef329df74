package apiserver_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kcfgtool/kcfgtool/explore/kube/apiserver"
	"github.com/kcfgtool/kcfgtool/explore/kube/internal/transport"
)

func Example() {
	server, err := apiserver.New(apiserver.Config{})
	if err != nil {
		panic(err)
	}
	store := transport.NewMemory()
	store.OnChange = func(_, new *apiserver.Object) { fmt.Println("stored", new.Key(), new.Fields()["status"]) }
	session := apiserver.Session{Server: server, Store: store}

	namespaces := server.KindAt(corev1.SchemeGroupVersion.WithResource("namespaces"))
	for range 2 {
		_, err := session.Do(context.Background(), &apiserver.Request{
			Call: apiserver.Call{Verb: "create"},
			Kind: namespaces,
			Body: []byte(`{"metadata": {"name": "shop"}}`),
		})
		fmt.Println(err)
	}
	// Output:
	// stored Namespace shop map[phase:Active]
	// <nil>
	// namespaces "shop" already exists
}
