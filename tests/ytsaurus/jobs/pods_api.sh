# shellcheck shell=bash
# Stands in for curl and the Kubernetes API. Each file in pods/ is a pod's metadata. A deleted pod comes back at
# once, with a new UID and a later time, unless the file `forbidden` exists.
name=${*: -1}
name=${name##*/}
if [[ $name == pods ]]; then
  [[ $* == *-yt-master,* ]] && masters=true || masters=false
  jq -s --argjson masters "$masters" '{items: map(select((.name | startswith("ms-")) == $masters) | {metadata: .})}' pods/*
  exit
fi
[[ ! -e forbidden && $* == *"\"uid\":$(jq .uid "pods/$name")"* ]] || exit 22
echo "$name" >>calls
now=$((100 + $(wc -l <calls)))
echo "{\"name\": \"$name\", \"uid\": \"$name-$now\", \"creationTimestamp\": \"$now\"}" >"pods/$name"
