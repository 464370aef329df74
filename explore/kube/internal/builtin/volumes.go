package builtin

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func init() {
	fields[corev1.Volume](rules{"name": need(dnsLabel)})
	union[corev1.VolumeSource]()
	fields[corev1.KeyToPath](rules{"key": required, "path": need(fileName), "mode": fileMode})
	fields[corev1.SecretVolumeSource](rules{"secretName": required, "defaultMode": fileMode})
	fields[corev1.ConfigMapVolumeSource](rules{"defaultMode": fileMode})
	fields[corev1.DownwardAPIVolumeSource](rules{"defaultMode": fileMode})
	fields[corev1.ProjectedVolumeSource](rules{"defaultMode": fileMode})
	check(func(c *checker, s *corev1.ConfigMapVolumeSource) { c.apply("name", s.Name, required) })
	check(func(c *checker, s *corev1.ConfigMapProjection) { c.apply("name", s.Name, required) })
	check(func(c *checker, s *corev1.SecretProjection) { c.apply("name", s.Name, required) })
	check(func(c *checker, p *corev1.VolumeProjection) {
		c.refuseIf(alternatives(p) > 1, "", "only one of its alternatives may be set")
	})
	fields[corev1.ServiceAccountTokenProjection](rules{"path": need(fileName), "expirationSeconds": between(600, 1<<32)})
	fields[corev1.DownwardAPIVolumeFile](rules{"path": need(fileName), "mode": fileMode})
	union[corev1.DownwardAPIVolumeFile]("mode")
	check(func(c *checker, file *corev1.DownwardAPIVolumeFile) {
		if file.FieldRef != nil {
			c.apply("fieldRef", file.FieldRef.FieldPath, podField("metadata.name metadata.namespace metadata.uid metadata.labels metadata.annotations"))
		}
		c.refuseIf(file.ResourceFieldRef != nil && file.ResourceFieldRef.ContainerName == "", "resourceFieldRef.containerName", "a value is required")
	})
	fields[corev1.EmptyDirVolumeSource](rules{"sizeLimit": on(func(q apiresource.Quantity) string { return unless(q.Sign() >= 0, "must not be negative") })})
	fields[corev1.HostPathVolumeSource](rules{
		"path": need(textThat(isClean, "must have no '..'")),
		"type": orEmpty(oneOf("DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice")),
	})
	fields[corev1.NFSVolumeSource](rules{"server": required, "path": need(absolute)})
	fields[corev1.CSIVolumeSource](rules{"driver": need(textThat(func(s string) bool {
		return len(s) <= 63 && len(utilvalidation.IsDNS1123Subdomain(strings.ToLower(s))) == 0
	}, "must be the name of a driver"))})
	fields[corev1.PersistentVolumeClaimVolumeSource](rules{"claimName": required})
	fields[corev1.EphemeralVolumeSource](rules{"volumeClaimTemplate": required})
	fields[corev1.PersistentVolumeClaimTemplate](rules{"metadata": templateMetadata})

	check(func(c *checker, claim *corev1.PersistentVolumeClaim) {
		checkClaim(c, &claim.Spec)
	})
	check(func(c *checker, template *corev1.PersistentVolumeClaimTemplate) { checkClaim(c, &template.Spec) })
	checkUpdate(checkClaimUpdate)
}

var absolute = textThat(func(s string) bool { return strings.HasPrefix(s, "/") }, "must be an absolute path")

func checkClaim(c *checker, spec *corev1.PersistentVolumeClaimSpec) {
	c.apply("spec.accessModes", spec.AccessModes, need(each(need(oneOf("ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod")))))
	c.refuseIf(slices.Contains(spec.AccessModes, corev1.ReadWriteOncePod) && sets.New(spec.AccessModes...).Len() > 1, "spec.accessModes", "ReadWriteOncePod must be the only one")
	c.refuseIf(spec.Resources.Requests.Storage().Sign() <= 0, "spec.resources.requests.storage", "must be above zero")
	c.apply("spec.storageClassName", spec.StorageClassName, orEmpty(subdomain))
	c.apply("spec.volumeAttributesClassName", spec.VolumeAttributesClassName, orEmpty(subdomain))
	c.apply("spec.volumeMode", spec.VolumeMode, oneOf("Block Filesystem"))
	if source := spec.DataSourceRef; source != nil {
		c.refuseIf(source.Name == "" || source.Kind == "" || ptr.Deref(source.APIGroup, "") == "" && source.Kind != "PersistentVolumeClaim", "spec.dataSourceRef", "must name a claim, or an object of another group")
	}
}

func checkClaimUpdate(c *checker, before, after *corev1.PersistentVolumeClaim) {
	was, now := before.Spec.DeepCopy(), &after.Spec
	was.VolumeName, was.StorageClassName = cmp.Or(was.VolumeName, now.VolumeName), cmp.Or(was.StorageClassName, now.StorageClassName)
	was.DataSource, was.DataSourceRef = now.DataSource, now.DataSourceRef // A server drops or mirrors these.
	if size := now.Resources.Requests.Storage(); before.Status.Phase == corev1.ClaimBound {
		shrinks := size.Cmp(*was.Resources.Requests.Storage()) < 0
		c.refuseIf(shrinks && size.Cmp(*before.Status.Capacity.Storage()) <= 0, "spec.resources.requests.storage", "cannot fall to the capacity or below")
		was.Resources.Requests[corev1.ResourceStorage], was.VolumeAttributesClassName = *size, now.VolumeAttributesClassName
	}
	c.frozen("spec", was, now)
}
