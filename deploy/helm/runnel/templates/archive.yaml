{{- include "runnel.expand" . }}
{{- /* Not a claim template: all scalers share it, and an upgrade cannot add one to a StatefulSet. */}}
{{- if and (include "runnel.archiveDirectory" .) (not .Values.archive.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "runnel.metadata" (list $ "-archive") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [{{ eq .Values.shape "distributed" | ternary "ReadWriteMany" "ReadWriteOnce" }}]
  {{- with .Values.archive.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.archive.storage.size | required "Set archive.storage.size, or archive.existingClaim." }}}
{{- end }}
