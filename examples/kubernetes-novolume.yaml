# As kubernetes-mode.yaml, but the hooks copy the work folder, so no volume is needed.
# runs-on: copies
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: copies
  namespace: ci
spec:
  organization: acme
  scaleSet: {}
  maxRunners: 10
  containerMode: kubernetes-novolume
  template: {}
