sha256() {
  local sum
  sum=$(printf '%s' "$1" | sha256sum) || exit 1
  printf '%s' "${sum%% *}"
}

yson_string() {
  local text=${1//\\/\\\\}
  printf '"%s"' "${text//\"/\\\"}"
}

may_administer() {
  local answer
  answer=$(yt check-permission --format json --user="$1" --permission=administer --path=/)
  [[ ${answer//[[:space:]]/} == *'"action":"allow"'* ]]
}

# Adding a member twice is an error, so the permission decides.
make_superuser() { change add-member --member="$1" --group=superusers || may_administer "$1"; }

register_user() {
  local name node
  name=$(yson_string "$1")
  node=//sys/cypress_tokens/$(sha256 "$3")
  # The token's owner is set last, and so stands for all the rest.
  if exists "$node/@user"; then return; fi
  change create user --attributes "{name=$name}" --ignore-existing
  if [[ $2 == superuser ]]; then
    wait_for "a place among the superusers" make_superuser "$1"
    wait_for "the superuser's permissions" may_administer "$1"
  fi
  if [[ -n ${4-} ]]; then
    change execute set_user_password "{user=$name;new_password_sha256=\"$(sha256 "$4")\"}"
  fi
  change create map_node "$node" --ignore-existing
  put "$node/@user" "$name"
}

# user NAME superuser|ordinary TOKEN [PASSWORD]
user() {
  if [[ -z $3 ]]; then
    say "the Secret of the user $1 has no token"
    exit 1
  fi
  # A password could be guessed from its hash, which yt's errors would show too, whole or cut short.
  register_user "$@" 2>&1 | sed -uE 's/[0-9a-f]{9,}/(hash)/g' >&2
}
