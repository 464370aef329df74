package builtin

import (
	"encoding/json"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// The keys that a Secret of a type needs.
var secretKeys = map[corev1.SecretType][]string{
	corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
	corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
	corev1.SecretTypeDockercfg:        {corev1.DockerConfigKey},
	corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
}

func init() {
	fields[corev1.ConfigMap](rules{"data binaryData": dataKeys})
	check(func(c *checker, cm *corev1.ConfigMap) {
		for key := range cm.BinaryData {
			_, twice := cm.Data[key]
			c.refuseIf(twice, "binaryData", "a key is also in data")
		}
		c.refuseIf(size(cm.Data)+size(cm.BinaryData) > corev1.MaxSecretSize, "data", "must have no more than 1 MiB")
	})
	checkUpdate(func(c *checker, was, now *corev1.ConfigMap) {
		if ptr.Deref(was.Immutable, false) {
			c.frozen("immutable", was.Immutable, now.Immutable)
			c.frozen("data", was.Data, now.Data)
			c.frozen("binaryData", was.BinaryData, now.BinaryData)
		}
	})

	fields[corev1.Secret](rules{"data": dataKeys})
	check(func(c *checker, secret *corev1.Secret) {
		has := func(key string) bool { _, found := secret.Data[key]; return found }
		for _, key := range secretKeys[secret.Type] {
			c.refuseIf(!has(key), "data", "needs the key "+key)
			c.refuseIf(strings.HasPrefix(key, ".docker") && !json.Valid(secret.Data[key]), "data", key+" must be JSON")
		}
		c.refuseIf(secret.Type == corev1.SecretTypeBasicAuth && !has(corev1.BasicAuthUsernameKey) && !has(corev1.BasicAuthPasswordKey), "data", "needs a username or a password")
		c.refuseIf(secret.Type == corev1.SecretTypeServiceAccountToken && secret.Annotations[corev1.ServiceAccountNameKey] == "", "metadata.annotations", "needs "+corev1.ServiceAccountNameKey)
		c.refuseIf(size(secret.Data) > corev1.MaxSecretSize, "data", "must have no more than 1 MiB")
	})
	checkUpdate(func(c *checker, was, now *corev1.Secret) {
		c.frozen("type", was.Type, now.Type)
		if ptr.Deref(was.Immutable, false) {
			c.frozen("immutable", was.Immutable, now.Immutable)
			c.frozen("data", was.Data, now.Data)
		}
	})

	fields[coordinationv1.LeaseSpec](rules{"leaseDurationSeconds": positive, "leaseTransitions": nonNegative})
}

func size[T string | []byte](data map[string]T) (total int) {
	for _, value := range data {
		total += len(value)
	}
	return total
}
