{{/*
Spells out what githubConfigUrl, githubConfigSecret, pools and hub.url stand for, by changing the other
values in place. Every template includes this first, and only the first call does anything.
*/}}
{{- define "runnel.expand" -}}
{{- $v := .Values -}}
{{- if not $v.expanded -}}
{{- $_ := set $v "expanded" true -}}
{{- /* An upgrade with --reuse-values lacks what the chart has gained. */ -}}
{{- $_ := merge $v (dict "secrets" dict "pools" dict "networkPolicy" dict "archive" (dict "storage" dict) "hub" (dict "service" (dict "type" "ClusterIP" "port" 80) "ingress" dict)) -}}
{{- $config := $v.config -}}
{{- $usualFleets := list (dict "name" "default" "webhookSecrets" (list "${file:/secrets/runnel/github_webhook_secret_token}")) -}}
{{- $hasUsualFleets := deepEqual ($config.fleets | default $usualFleets) $usualFleets -}}

{{- /* The release's own is always among them, so that taking out the last pool does not open them all. */ -}}
{{- $namespaces := list .Release.Namespace -}}
{{- range $v.pools -}}
  {{- $namespaces = append $namespaces (dig "namespace" $.Release.Namespace (default dict .)) | uniq | sortAlpha -}}
{{- end -}}

{{- if $v.hub.url -}}
  {{- if or (eq $v.shape "distributed") $v.githubConfigSecret $config.kafka $config.hub $config.timing (not $hasUsualFleets) -}}
    {{- fail "With hub.url, the hub has Kafka, the fleets, their timing and the credentials. Leave out shape, githubConfigSecret and all of config but admin." -}}
  {{- end -}}
  {{- $_ := required "With hub.url, set cluster to this cluster's name under the hub's hub.clusters." $v.cluster -}}
  {{- $_ := set $v "shape" "actuator" -}}
  {{- $_ := set $v.secrets "hub" (required "With hub.url, set hub.secret to the Secret whose key token has this cluster's token." $v.hub.secret) -}}
  {{- $_ := set $v.hub "namespaces" (concat ($v.hub.namespaces | default list) $namespaces | uniq | sortAlpha) -}}
  {{- $_ := unset $config "fleets" -}}
{{- else if $v.githubConfigSecret -}}
  {{- $url := urlParse (required "With githubConfigSecret, set githubConfigUrl too, such as https://github.com/acme." $v.githubConfigUrl) -}}
  {{- if $hasUsualFleets -}}
    {{- if or $v.adoptHras (ne $v.service.type "ClusterIP") -}}
      {{- fail "githubConfigSecret would replace the default fleet, which takes webhooks and serves every namespace. To keep those, write config.fleets yourself, with a url." -}}
    {{- end -}}
    {{- $_ := set $config "fleets" (list (dict "name" "default" "namespaces" $namespaces)) -}}
  {{- end -}}
  {{- $fleet := first $config.fleets -}}
  {{- $_ := merge $fleet (dict "url" (printf "%s://%s" $url.scheme $url.host) "secretFolder" "/secrets/github") -}}
  {{- if and (eq $v.shape "distributed") (contains "/secrets/github/" (toJson (list $fleet.webhookSecrets $config.hub))) -}}
    {{- fail "Every role mounts githubConfigSecret. Keep webhook secrets and the hub's tokens in another Secret." -}}
  {{- end -}}
  {{- $_ := set $v.secrets "github" $v.githubConfigSecret -}}
{{- else if and $v.githubConfigUrl (deepEqual $config.fleets $usualFleets) -}}
  {{- fail "githubConfigUrl needs credentials. Set githubConfigSecret to the name of a Secret with ARC's keys, or join a hub with hub.url." -}}
{{- end -}}

{{- /* These two ways need no Secret "runnel". Scalers behind one Service still need one token for all. */ -}}
{{- if and (or $v.hub.url $v.githubConfigSecret) (ne $v.shape "distributed") -}}
  {{- if eq (dig "admin" "token" "" $config) "${file:/secrets/runnel/admin_token}" -}}
    {{- $_ := set (unset $config.admin "token") "generatedTokenFile" (eq $v.shape "allInOne" | ternary "/data/admin_token" "/tmp/admin_token") -}}
  {{- end -}}
  {{- if not (contains "/secrets/runnel/" (toJson (list $config $v.pod (get $v $v.shape)))) }}{{ $_ := unset $v.secrets "runnel" }}{{ end -}}
{{- end -}}
{{- end -}}
{{- end }}
