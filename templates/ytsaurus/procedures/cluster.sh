# Reads the cluster, for the Jobs and for the script that a person runs. Each of those defines `yt`.
# Conditions switch `set -e` off, so every call that can fail has its own `|| return`.

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

change() {
  say "yt $*"
  yt "$@" >/dev/null
}

# pick FILTER JSON. Unlike a plain jq, it fails on empty input.
pick() { jq -ncr "input | $1" <<<"$2"; }

# value PATH [FILTER]
value() {
  local reply
  reply=$(yt get --format=json --path="$1") && pick "${2-.}" "$reply"
}

# entries PATH ATTRIBUTE...: a list of objects, each with a `name`. An incomplete list is no array, and an error.
entries() {
  local reply flags=("${@:2}")
  reply=$(yt list --format=json --path="$1" "${flags[@]/#/--attribute=}") || return
  # shellcheck disable=SC2016
  pick 'if type != "array" then error("the reply is not a whole list") else . end
    | map(if type == "string" then {name: .} else .["$attributes"] + {name: .["$value"]} end)' "$reply"
}

# The functions below print what is wrong, a line for each, and fail only if they cannot tell.

# chunk_problems KIND...
chunk_problems() {
  local kind count
  for kind; do
    count=$(value "//sys/${kind}_chunks/@count") || return
    [[ $count == 0 ]] || echo "//sys/${kind}_chunks has $count chunks"
  done
}

bundle_problems() {
  local bundles
  bundles=$(entries //sys/tablet_cell_bundles health) &&
    pick '.[] | select(.health != "good") | "the bundle \(.name) is \(.health)"' "$bundles"
}

cell_problems() {
  local masters names name state leaders=0
  masters=$(entries "$1" maintenance) && names=$(pick '.[].name' "$masters") || return
  pick '.[] | select(.maintenance) | "the master \(.name) is in maintenance"' "$masters" || return
  for name in $names; do
    state=$(value "$1/$name/orchid/monitoring/hydra" 'if .active then .state else "not active" end') || state=silent
    case $state in
      leading) leaders=$((leaders + 1)) ;;
      following) ;;
      *) echo "the master $name is $state" ;;
    esac
  done
  ((leaders == 1)) || echo "$1 has $leaders leaders"
}

master_problems() {
  local cells tags tag
  cells=$(entries //sys/secondary_masters type) && tags=$(pick '.[].name' "$cells") || return
  cell_problems //sys/primary_masters || return
  for tag in $tags; do cell_problems "//sys/secondary_masters/$tag" || return; done
}
