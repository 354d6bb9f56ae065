#!/bin/bash
# Read before a script under test, in place of DNS, the client and the clock. Replies are files in the working folder.

sleep() {
  SECONDS=$((SECONDS + 10))
  ((SECONDS < 900)) || exit 99
}

timeout() { "${@:2}"; }

# `pods` has a line `POD.SERVICE` for each pod that runs.
getent() {
  [[ $2 == kubernetes.default && -z ${DNS_IS_DOWN-} ]] || grep -E "(^|\.)${2%.default.svc.cluster.local}\$" pods
}

# Gives the next of the files `NAME.0`, `NAME.1` and so on. The last one repeats.
replay() {
  local turn=0
  [[ ! -f $1.turn ]] || turn=$(< "$1.turn")
  [[ $2 == peek || ! -f $1.$((turn + 1)) ]] || echo $((turn + 1)) > "$1.turn"
  [[ -f $1.$turn ]] || return 0
  cat "$1.$turn"
  ! grep -q ^ERROR "$1.$turn"
}

mysql() {
  local statement
  read -r statement
  echo "$*" >> arguments
  echo 'mysql: Deprecated program name.' >&2
  replay login next || return
  if [[ ${MYSQL_PWD-} != "$(cat password)" ]]; then
    echo "ERROR 1045 (28000): Access denied for user 'root'" >&2
    return 1
  fi
  case $statement in
    '') ;;
    'SHOW FRONTENDS') if [[ $* == *--host=c-fe-search* ]]; then replay fe peek; else replay fe next; fi ;;
    'SHOW BACKENDS') replay be next ;;
    'SHOW COMPUTE NODES') replay cn next ;;
    "SHOW PROC '/statistic'") replay statistic next ;;
    *)
      echo "$statement" >> changes
      replay change next || return
      # The example in StarRocks' manual.
      [[ $statement != "SET PASSWORD = '*6BB4837EB74329105EE4568DDA7DC67ED2CA2AD9'" ]] || echo 123456 > password
      ;;
  esac
}
