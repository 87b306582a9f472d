# A runner scale set. It needs a credential, and no webhook or open port.
# runs-on: builders
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: builders
  namespace: ci
spec:
  organization: acme
  scaleSet: {}
  maxRunners: 20
  minIdle: 1
  template: {}
