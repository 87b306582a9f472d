# Each namespace belongs to one fleet in runnel.yaml, so neither pool needs to name its fleet.
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: linux
  namespace: ci-cloud
spec:
  organization: acme
  maxRunners: 20
  template: {}
---
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: linux
  namespace: ci-ghes
spec:
  enterprise: acme-inc
  group: builders
  impliedLabels: true
  maxRunners: 20
  template: {}
