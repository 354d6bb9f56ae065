# Sets a value, and makes what leads to it. `--recursive` alone does not reach into an attribute.
replace() {
  local path=$1 value=$2 key
  if [[ $path == */@* ]]; then
    while ! exists "${path%/*}"; do
      key=${path##*/}
      key=${key//\"/\\\"}
      path=${path%/*}
      if [[ $key == @* ]]; then
        change create map_node "$path" --recursive --attributes "{\"${key#@}\"=$value}"
        return
      fi
      value="{\"$key\"=$value}"
    done
  fi
  put "$path" "$value" --recursive
}

# insert PATH YSON JSON: into a list that has no such item yet. The server may have reordered an
# item's lists and added keys to it, as it does to an ACL's.
insert() {
  local found=false
  if exists "${1%/*}"; then
    found=$(json "${1%/*}" | jq --argjson new "$3" '
      def tidy: if type == "array" then map(tidy) | sort elif type == "object" then map_values(tidy) else . end;
      ($new | tidy) as $new
      | any(.[] | tidy; . == $new or ([., $new | type] == ["object", "object"] and . + $new == .))')
  fi
  [[ $found == true ]] || replace "$1" "$2"
}

remove() { change remove --recursive --force --path="$1"; }

# copy PATH FROM
copy() {
  local value
  value=$(yt get --format '<format=text>yson' --path="$2")
  replace "$1" "$value"
}

# move PATH FROM
move() {
  if ! exists "$2" && exists "$1"; then return; fi
  copy "$1" "$2"
  remove "$2"
}

# expect PATH JSON
expect() {
  local same
  same=$(json "$1" | jq --argjson wanted "$2" '. == $wanted')
  if [[ $same != true ]]; then
    say "the patch stops here: $1 is not $2"
    exit 1
  fi
}

wait_for "the masters to be set up" is_unlocked
{% for entry in entries %}
wait_for "the Job that adds {{ entry }} to the connection" exists //sys/@cluster_connection/{{ entry }}
{% endfor %}

{% for operation in operations %}
{{ operation }}
{% endfor %}
