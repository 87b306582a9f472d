# A new volume belongs to root, and the runner does not run as root.
securityContext: {fsGroup: 123}
containers:
  - name: runner
    env:
      - {name: ACTIONS_RUNNER_CONTAINER_HOOKS, value: /home/runner/k8s/index.js}
      - {name: ACTIONS_RUNNER_POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {name: ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER, value: "true"}
    volumeMounts:
      - {name: work, mountPath: /home/runner/_work}
volumes:
  # The hooks mount the claim <runner>-work, which is what Kubernetes calls this one.
  - name: work
    ephemeral:
      volumeClaimTemplate:
        spec:
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 10Gi}}
