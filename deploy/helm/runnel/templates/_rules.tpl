{{/* What the actuator does wherever there are pools. */}}
{{- define "runnel.poolRules" -}}
{{- $pools := .Values.rbac.pools -}}
- {apiGroups: [runnel.io], resources: [runnerpools], verbs: [list, watch]}
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
{{- if or $pools.arc .Values.adoptHras }}
- apiGroups: [actions.summerwind.dev]
  resources: [horizontalrunnerautoscalers, runnerdeployments, runnersets]
  verbs: [list, watch{{ if not .Values.dryRun }}, patch{{ end }}]
{{- end }}
{{- if $pools.template }}
# For doctor, which warns of a scale set that ARC could still delete.
- {apiGroups: [actions.github.com], resources: [autoscalingrunnersets], verbs: [list]}
{{- end }}
{{- if $pools.workload }}
- {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [list, watch]}
# To refuse a target that something else scales.
- {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
{{- end }}
{{- if not .Values.dryRun }}
- {apiGroups: [runnel.io], resources: [runnerpools/status], verbs: [patch]}
- {apiGroups: [""], resources: [events], verbs: [create]}
# To say why a pod cannot start, or has crashed.
- {apiGroups: [""], resources: [events], verbs: [list]}
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
# To mark busy pods, and clear those that hang in Terminating.
- {apiGroups: [""], resources: [pods], verbs: [patch, delete]}
# To find the anchors of pools that were deleted with jobs running.
- {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
{{- if or $pools.arc .Values.adoptHras }}
- {apiGroups: [actions.summerwind.dev], resources: [runners], verbs: [delete]}
{{- end }}
{{- if $pools.workload }}
- {apiGroups: [apps], resources: [deployments/scale, statefulsets/scale], verbs: [patch]}
{{- end }}
{{- if or $pools.template .Values.rbac.arcLinkedSecrets }}
- {apiGroups: [""], resources: [secrets], verbs: [list, delete]}
{{- end }}
{{- if $pools.template }}
- {apiGroups: [""], resources: [pods, secrets], verbs: [create]}
- {apiGroups: [""], resources: [configmaps], verbs: [get, create, patch, delete]}
- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch, create, patch]}
{{- if $pools.containerHooks }}
- {apiGroups: [""], resources: [serviceaccounts], verbs: [get, create, patch]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [get, create, patch]}
# What the hooks' Role grants, beyond the rules above.
- {apiGroups: [""], resources: [secrets], verbs: [get]}
- {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
- {apiGroups: [""], resources: [pods/log], verbs: [list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [get, list, create, delete]}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* What it does in its own namespace. */}}
{{- define "runnel.leaseRules" -}}
# A Role grants only its own namespace, whose UID tells this cluster from others.
- {apiGroups: [""], resources: [namespaces], verbs: [get]}
{{- if not .Values.dryRun }}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch]}
{{- end }}
{{- end }}

{{- define "runnel.nodeRules" -}}
- {apiGroups: [""], resources: [nodes], verbs: [get]}
{{- end }}

{{/* A role and its binding: (list $ "pool" NAMESPACE), cluster-wide if that is empty. */}}
{{- define "runnel.grant" }}
{{- $ := index . 0 }}
{{- $rules := index . 1 }}
{{- $namespace := index . 2 }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $name := printf "%s:%s:%ss" $.Release.Namespace (include "runnel.name" $) $rules }}
{{- range $binding := list false true }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}{{ if $binding }}Binding{{ end }}
metadata:
  name: {{ quote $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "runnel.labels" $ | nindent 4 }}
{{- if $binding }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "runnel.serviceAccount" $ }}
    namespace: {{ quote $.Release.Namespace }}
{{- else }}
rules:
  {{- include (printf "runnel.%sRules" $rules) $ | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
