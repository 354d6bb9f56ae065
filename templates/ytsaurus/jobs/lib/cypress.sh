# A request that fails must never be taken for "no".
exists() {
  local answer
  answer=$(yt exists --path="$1") || exit 1
  [[ $answer == true ]]
}

json() { yt get --format json --path="$1"; }

# Runs a yt command that changes something, and logs it.
change() {
  say "yt $*"
  yt "$@" >/dev/null
}

# put PATH YSON [FLAG]
put() {
  say "yt set $1"
  printf '%s' "$2" | yt set "${@:3}" --path="$1"
}

put_if_absent() { exists "$1" || put "$1" "$2"; }

# grant PATH SUBJECT PERMISSIONS: adds to the ACL, unless that already has an entry for the subject.
grant() {
  local acl
  acl=$(json "$1/@acl")
  [[ $acl == *"\"$2\""* ]] || put "$1/@acl/end" "{action=allow;subjects=[\"$2\"];permissions=[$3]}"
}
