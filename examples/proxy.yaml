# Runners that go out through a proxy, and trust a private CA.
# runs-on: inside
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: inside
  namespace: ci
spec:
  organization: acme
  scaleSet: {}
  maxRunners: 10
  proxy:
    http: {url: "http://proxy.example:3128"}
    https:
      url: http://proxy.example:3128
      credentialSecretRef: proxy-login   # a Secret with the keys username and password
    noProxy: [.svc, .cluster.local]
  certificateAuthority: {configMap: company-ca, key: ca.crt}
  template: {}
