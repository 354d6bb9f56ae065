#!/bin/bash
# A stand-in for fe_entrypoint.sh, be_entrypoint.sh and cn_entrypoint.sh, installed under each name.
# It keeps the habits of the real ones that matter to a deployment:
# - it logs in as root with whatever MYSQL_PWD holds, and exits if it cannot join in time;
# - FE 0 founds a cluster if it sees no leader, even when that is because its login is refused;
# - it links the mounted conf files into the image's folder;
# - it stays as process 1 and handles no signal, so only the preStop hook stops the server.

role=$(basename "$0" _entrypoint.sh)
service=${1:?the first argument is the Service of FE}
home=${STARROCKS_ROOT:-/opt/starrocks}/$role
me=$(hostname -f)
[[ $HOST_TYPE == FQDN ]] || me=$POD_IP

setting() {
  sed -n "s/^$1 *= *//p" "$home/conf/$role.conf" | grep . || echo "$2"
}

sql() {
  timeout 15 mysql --connect-timeout=2 --host="$1" --port="$query_port" --user=root --batch --skip-column-names -e "$2"
}

# Repeats a command until it succeeds, for at most $1 seconds.
retry() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 2
  done
}

find_leader() {
  leader=$(sql "$service" 'SHOW FRONTENDS' | awk '/LEADER/ { print $3 }')
  [[ $leader ]]
}

# Takes the host to ask, the kind of node, the list that shows it, and this node's port.
register() {
  sql "$1" "ALTER SYSTEM ADD $2 \"$me:$4\""
  sql "$service" "SHOW $3" | grep -qwF "$me"
}

if [[ -d $CONFIGMAP_MOUNT_PATH ]]; then
  ln -sf "$CONFIGMAP_MOUNT_PATH"/* "$home/conf/"
fi

options=()
if [[ $role != fe ]]; then
  query_port=${FE_QUERY_PORT:-9030}
  kind=BACKEND
  [[ $role == be ]] || kind='COMPUTE NODE'
  retry 60 register "$service" "$kind" "${kind}S" "$(setting heartbeat_service_port 9050)" || exit 1
elif [[ ! -f $home/meta/image/ROLE ]]; then
  query_port=$(setting query_port 9030)
  if [[ $HOSTNAME == *-0 ]]; then
    # The real one waits for 30 s.
    retry 4 find_leader
  else
    retry 120 find_leader || exit 1
  fi
  if [[ $leader ]]; then
    retry 30 register "$leader" FOLLOWER FRONTENDS 9010 || exit 1
    options=(--helper "$leader:9010")
  fi
fi
"$home/bin/start_$role.sh" "${options[@]}"
