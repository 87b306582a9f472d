initContainers:
  # Job containers mount the runner's tools from the daemon's file system.
  - name: init-dind-externals
    image: RUNNER_IMAGE
    command: [cp, -r, /home/runner/externals/., /externals/]
    volumeMounts:
      - {name: dind-externals, mountPath: /externals}
  - name: dind
    image: docker:dind
    restartPolicy: Always
    # 123 is the docker group of the runner's image.
    args: [dockerd, "--host=unix:///var/run/docker.sock", --group=123]
    securityContext: {privileged: true}
    startupProbe:
      exec: {command: [docker, info]}
      periodSeconds: 2
      failureThreshold: 60
    volumeMounts:
      - {name: work, mountPath: /home/runner/_work}
      - {name: dind-externals, mountPath: /home/runner/externals}
      # The runner mounts /var/run/docker.sock into job containers, whatever DOCKER_HOST says.
      - {name: dind-sock, mountPath: /var/run}
containers:
  - name: runner
    env:
      - {name: DOCKER_HOST, value: "unix:///var/run/docker.sock"}
      - {name: RUNNER_WAIT_FOR_DOCKER_IN_SECONDS, value: "120"}
    volumeMounts:
      - {name: work, mountPath: /home/runner/_work}
      - {name: dind-sock, mountPath: /var/run}
volumes:
  - {name: work, emptyDir: {}}
  - {name: dind-externals, emptyDir: {}}
  - {name: dind-sock, emptyDir: {}}
