# Each job's containers run as pods beside their runner, with no privileged container.
# Such a runner can read every Secret of its namespace, so give the pool a namespace of its own.
# The chart needs rbac.pools.containerHooks=true.
# runs-on: pods
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: pods
  namespace: ci
spec:
  organization: acme
  scaleSet: {}
  maxRunners: 10
  containerMode: kubernetes
  template:
    spec:
      # Left out, the work volume is a claim of 10Gi in the default storage class.
      volumes:
        - name: work
          ephemeral:
            volumeClaimTemplate:
              spec:
                accessModes: [ReadWriteOnce]
                resources: {requests: {storage: 50Gi}}
