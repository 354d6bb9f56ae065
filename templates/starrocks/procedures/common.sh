# shellcheck shell=bash disable=SC2034
# What the procedures share. A function that fails leaves the cause in `reason`.

set -uo pipefail
export LC_ALL=C

: "${PATIENCE_SECONDS:=600}"
brief_seconds=$((PATIENCE_SECONDS < 20 ? PATIENCE_SECONDS : 20))
fe=$CLUSTER-fe
reason='' said=''

finish() {
  echo "$*"
  exit 0
}

stop() {
  echo "$*" >&2
  exit 1
}

because() {
  reason=$*
  return 1
}

pause() {
  [[ $reason == "$said" ]] || echo "waiting: $reason"
  said=$reason
  sleep 1
}

resolves() {
  getent hosts "$1" > /dev/null
}

# The second name tells a workload with no pods from a fault of DNS.
runs_nothing() {
  ! resolves "$1-search" && resolves kubernetes.default
}

# Prints what a list such as OFFPRINT_PODS has for a workload: a number, `auto`, or nothing.
count_in() {
  local entry
  for entry in $2; do
    [[ $entry != "$1="* ]] || echo "${entry#*=}"
  done
}

# Sends a statement to a host, and sets `reply`. If that fails, `failure` is `silent`, `refused` or `error`.
send() {
  local status
  # With no leader, FE keeps a statement waiting.
  reply=$(timeout 15 mysql --connect-timeout=3 --host="$1" --port="$QUERY_PORT" --user=root --batch <<< "$2" 2>&1)
  status=$?
  failure=''
  ((status)) || return 0
  case $status:$reply in
    124:* | *'ERROR 200'[235]* | *'Could not determine master'*) failure=silent ;;
    *'ERROR 1045'* | *'Access denied'*) failure=refused ;;
    *) failure=error ;;
  esac
  because "$1: $(grep -m1 '^ERROR' <<< "$reply" || echo "no answer from mysql, status $status")"
}

# Root may not have its first password yet.
sql() {
  send "$@" && return
  [[ $failure == refused && ${MYSQL_PWD-} ]] && MYSQL_PWD='' send "$@"
}

# Takes a host, a statement and the names of columns, and sets `rows`. A column with `?` may be absent, and is then `-`.
table() {
  sql "$1" "$2" || return
  rows=$(awk -F '\t' -v names="${*:3}" '
    !width && /^(mysql: |WARNING|$)/ { next }
    !width {
      width = NF
      for (i = 1; i <= NF; i++) place[$i] = i
      count = split(names, wanted, " ")
      for (i = 1; i <= count; i++) if (!sub(/\?$/, "", wanted[i]) && !(wanted[i] in place)) exit 1
      next
    }
    NF != width { exit 1 }
    {
      for (i = 1; i <= count; i++) {
        name = wanted[i]
        value = (name in place) ? $(place[name]) : "-"
        form = name ~ /Alive|Decommissioned/ ? "^(true|false)$" : name ~ /Num|Port|Journal/ ? "^-?[0-9]+$" : "^[A-Za-z0-9_.:-]+$"
        if (value !~ form) exit 1
        printf "%s%s", value, (i < count ? " " : "\n")
      }
    }' <<< "$reply") && return
  failure=error
  because "the reply to $2 cannot be read"
}

# Prints `rows`, which start with a host, by ordinal and with that in front. It is -1 for what is no pod of the workload.
numbered() {
  local host rest ordinal
  while read -r host rest; do
    ordinal=-1
    [[ ! $host =~ ^"$1"-([0-9]+)\."$1-search.$NAMESPACE"(\.|$) ]] || ordinal=${BASH_REMATCH[1]}
    [[ -z $host ]] || echo "$ordinal $host $rest"
  done <<< "$rows" | sort -n
}

# Sets `leader`, and `frontends` to lines of ordinal, host, port, role, alive and journal.
read_frontends() {
  local host=$fe-search
  # A follower's list may be behind, so the leader that it names must agree.
  for _ in 1 2; do
    table "$host" 'SHOW FRONTENDS' IP EditLogPort Role Alive ReplayedJournalId || return
    leader=$(awk '$3 == "LEADER" { print $1; exit }' <<< "$rows")
    [[ $leader ]] || because "$host names no leader" || return
    if [[ $leader == "$host" ]]; then
      mapfile -t frontends < <(numbered "$fe")
      return
    fi
    host=$leader
  done
  because "the frontends are changing their leader"
}

# Takes a workload of BE or CN. Sets `kind`, `is_shared_data`, and `nodes` to lines of ordinal, host, port, alive,
# warehouse, decommissioned and tablets. CN has neither of the last two.
read_nodes() {
  local more=()
  kind='COMPUTE NODE'
  [[ $1 != *-be ]] || kind=BACKEND more=(SystemDecommissioned TabletNum)
  table "$leader" "SHOW ${kind}S" IP HeartbeatPort Alive 'WarehouseName?' "${more[@]}" || return
  # fe.conf may be encrypted, or outside the input. Only a shared-data cluster has this column.
  [[ $reply == *$'\tStarletPort\t'* ]] && is_shared_data=true || is_shared_data=false
  mapfile -t nodes < <(numbered "$1" | grep -v '^-1 ')
}

# Prints a clause such as `FROM WAREHOUSE w`. Releases that have only the default one do not know it.
in_warehouse() {
  [[ $2 == - || $2 == default_warehouse ]] || echo " $1 WAREHOUSE \`$2\`"
}

# A node adds itself only as it starts. So this adds each wanted pod of a workload that runs and is not in `nodes`.
readmit() {
  local workload=$1 count pods ordinal host port warehouse name
  count=$(count_in "$workload" "$OFFPRINT_PODS")
  [[ $count && ${nodes[0]-} ]] || return 0
  # DNS remembers that it lacked a name, which would hold up a pod that is about to be made.
  pods=$(getent hosts "$workload-search" | wc -l)
  ((pods > $(printf '%s\n' "${nodes[@]}" | awk '$4 == "true"' | wc -l))) || return 0
  [[ $count != auto ]] || count=$pods
  read -r _ host port _ warehouse _ <<< "${nodes[0]}"
  for ((ordinal = 0; ordinal < count; ordinal++)); do
    name=$workload-$ordinal.${host#*.}
    if [[ ${nodes[*]} != *" $name "* ]] && resolves "$name"; then
      sql "$leader" "ALTER SYSTEM ADD $kind \"$name:$port\"$(in_warehouse INTO "$warehouse")" || return
      echo "added $workload-$ordinal, which runs and was not listed"
    fi
  done
}

# Prints the command that lets a frontend which was dropped start afresh.
afresh() {
  local claim objects=''
  for claim in ${FE_CLAIMS-}; do objects+=" pvc/$claim-$1"; done
  echo "kubectl -n $NAMESPACE delete --ignore-not-found --wait=false$objects pod/$1"
}
