# pods_api PATH [CURL_FLAG...]: a request about the namespace's pods, as this pod's ServiceAccount.
pods_api() {
  local account=/var/run/secrets/kubernetes.io/serviceaccount host=$KUBERNETES_SERVICE_HOST
  if [[ $host == *:* ]]; then host="[$host]"; fi
  curl --silent --show-error --fail --globoff --max-time 60 --cacert "$account/ca.crt" \
    --header @<(printf 'Authorization: Bearer %s' "$(<"$account/token")") "${@:2}" \
    "https://$host:$KUBERNETES_SERVICE_PORT/api/v1/namespaces/$K8S_POD_NAMESPACE/pods$1"
}

# pods SELECTOR: their metadata, as a JSON list.
pods() {
  pods_api '' --get --data-urlencode "labelSelector=$1" | jq -c '[.items[].metadata]' && return
  say "cannot list pods: this Job needs its ServiceAccount's token, and a way to the Kubernetes API"
  return 1
}

# remove_pods LIST: deletes those that are not on their way out. It succeeds only if the list is empty.
remove_pods() {
  [[ $1 != '[]' ]] || return 0
  local name uid
  jq -r '.[] | select(.deletionTimestamp | not) | "\(.name) \(.uid)"' <<<"$1" | while read -r name uid; do
    say "deleting the pod $name"
    # The precondition spares a new pod of the same name.
    pods_api "/$name" --request DELETE --header 'Content-Type: application/json' \
      --data "{\"preconditions\":{\"uid\":\"$uid\"}}" >/dev/null ||
      say "if this keeps failing, run: kubectl -n $K8S_POD_NAMESPACE delete pod $name"
  done
  return 1
}
