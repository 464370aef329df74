# Only the real server gets this. The in-memory one must infer it from the Go type.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gizmos.test.example.com}
spec:
  group: test.example.com
  scope: Namespaced
  names: {kind: Gizmo, plural: gizmos}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                colour: {type: string}
                tags: {type: array, items: {type: string}}
                settings: {type: object, additionalProperties: {type: string}}
                parts:
                  type: array
                  items: {type: object, properties: {name: {type: string}, count: {type: integer}}}
            status:
              type: object
              properties:
                phase: {type: string}
                ready: {type: integer}
