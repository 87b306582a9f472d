containers:
  - name: runner
    env:
      - {name: ACTIONS_RUNNER_CONTAINER_HOOKS, value: /home/runner/k8s-novolume/index.js}
      - {name: ACTIONS_RUNNER_POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {name: ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER, value: "true"}
      - {name: ACTIONS_RUNNER_IMAGE, value: RUNNER_IMAGE}
