{{- include "runnel.expand" . }}
{{- range $name, $pool := .Values.pools }}
{{- $spec := omit (default dict $pool) "namespace" | deepCopy }}
{{- $namespace := dig "namespace" $.Release.Namespace (default dict $pool) }}
{{- with include "runnel.namespaces" $ | fromJsonArray }}
  {{- if not (has $namespace .) }}
    {{- fail (printf "No fleet has the namespace %s of the pool %s. Add it to one under config.fleets." $namespace $name) }}
  {{- end }}
{{- end }}
{{- if not (or $spec.repository $spec.organization $spec.enterprise) }}
  {{- $url := required (printf "The pool %s serves nobody. Set githubConfigUrl, such as https://github.com/acme." $name) $.Values.githubConfigUrl }}
  {{- $path := (urlParse $url).path | trimAll "/" }}
  {{- if hasPrefix "enterprises/" $path }}
    {{- $_ := set $spec "enterprise" (base $path) }}
  {{- else }}
    {{- $_ := set $spec (contains "/" $path | ternary "repository" "organization") $path }}
  {{- end }}
{{- end }}
{{- if hasPrefix "kubernetes" ($spec.containerMode | default "") }}
  {{- if eq $namespace $.Release.Namespace }}
    {{- fail (printf "In its container mode, the jobs of the pool %s could read Runnel's Secrets. Give it another namespace." $name) }}
  {{- else if and $.Values.rbac.create (not $.Values.rbac.pools.containerHooks) }}
    {{- fail (printf "The container mode of the pool %s needs rbac.pools.containerHooks=true." $name) }}
  {{- end }}
{{- end }}
---
apiVersion: runnel.io/v1alpha1
kind: RunnerPool
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "runnel.labels" $ | nindent 4 }}
spec:
  {{- mergeOverwrite (dict "scaleSet" dict "template" dict "maxRunners" 10) $spec | toYaml | nindent 2 }}
{{- end }}
