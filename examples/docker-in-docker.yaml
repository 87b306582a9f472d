# Runners with a Docker daemon beside them, as a native sidecar (Kubernetes 1.29 or later).
# The daemon is privileged: a job here can take over its node.
# runs-on: [self-hosted, docker]
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: docker
  namespace: ci
spec:
  organization: acme
  labels: [docker]
  maxRunners: 10
  containerMode: dind
  template: {}
