apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: paint}
webhooks:
  - name: paint.test.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: system, name: webhooks, path: /paint}}
    objectSelector: {matchLabels: {a: "1"}}
    rules: [{apiGroups: [test.example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE, UPDATE]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
  - name: guard.test.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: system, name: webhooks, path: /guard}}
    objectSelector: {matchLabels: {b: "2"}}
    rules: [{apiGroups: ["*"], apiVersions: [v1], resources: [widgets, widgets/status], operations: [UPDATE, DELETE]}]
