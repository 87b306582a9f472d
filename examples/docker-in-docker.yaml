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
  template:
    spec:
      initContainers:
        # Job containers mount the runner's tools from the daemon's file system.
        - name: externals
          image: ghcr.io/actions/actions-runner:latest
          command: [cp, -r, /home/runner/externals/., /externals/]
          volumeMounts:
            - {name: externals, mountPath: /externals}
        - name: docker
          image: docker:dind
          restartPolicy: Always
          # 123 is the docker group of the runner's image.
          args: [dockerd, "--host=unix:///var/run/docker.sock", --group=123]
          securityContext:
            privileged: true
          startupProbe:
            exec:
              command: [docker, info]
            periodSeconds: 2
            failureThreshold: 60
          volumeMounts:
            - {name: work, mountPath: /home/runner/_work}
            - {name: externals, mountPath: /home/runner/externals}
            # The runner mounts /var/run/docker.sock into job containers and Docker actions,
            # whatever DOCKER_HOST says, so the socket must be just there.
            - {name: socket, mountPath: /var/run}
      containers:
        - name: runner
          env:
            - {name: DOCKER_HOST, value: "unix:///var/run/docker.sock"}
          volumeMounts:
            - {name: work, mountPath: /home/runner/_work}
            - {name: socket, mountPath: /var/run}
      volumes:
        - {name: work, emptyDir: {}}
        - {name: externals, emptyDir: {}}
        - {name: socket, emptyDir: {}}
