# shellcheck shell=bash source-path=SCRIPTDIR
# Makes MYSQL_PWD root's password. It logs in with an earlier one from the variables OLD_PASSWORD_*, or with none.
source "${0%/*}/common.sh"

# FE's stored form. It needs no quoting, and keeps the password itself out of the audit log.
hashed() {
  local once
  once=$(printf %s "$MYSQL_PWD" | sha1sum | cut -c1-40 | sed 's/../\\x&/g')
  printf '*%s' "$(printf %b "$once" | sha1sum | cut -c1-40 | tr a-f A-F)"
}

# With no statement, an error can only be about the login. Some releases give a wrong password the number 1064.
logs_in() {
  MYSQL_PWD=$1 send "$fe-search" '' && return
  [[ $reply != *'ERROR 1064'* ]] || failure=refused
  return 1
}

change_from() {
  must_change=true
  if MYSQL_PWD=$1 send "$fe-search" "SET PASSWORD = '$wanted'"; then
    because "the new password has been set, and does not work yet"
  else
    # The reply may repeat the statement.
    because "SET PASSWORD failed: $(grep -om1 '^ERROR [0-9]*' <<< "$reply" || echo no answer)"
  fi
}

converge() {
  local name
  logs_in "$MYSQL_PWD" && return
  for name in "${!OLD_PASSWORD_@}"; do
    [[ $failure == refused ]] || return 1
    if [[ ${!name} && ${!name} != "$MYSQL_PWD" ]] && logs_in "${!name}"; then
      change_from "${!name}"
      return
    fi
  done
  [[ $failure == refused ]] && logs_in '' || return
  [[ -z ${FIRST_PASSWORD_JOB-} ]] || finish "root's first password is left to the Job $FIRST_PASSWORD_JOB"
  change_from ''
}

[[ ${MYSQL_PWD-} ]] || finish "MYSQL_PWD is empty, and a password is never taken away"
wanted=$(hashed)
[[ $wanted =~ ^\*[0-9A-F]{40}$ ]] || stop "cannot hash the password"
[[ $WHEN == beside ]] || ! runs_nothing "$fe" || finish "no frontend runs"

# `answering` is when FE began to answer. Beside FE there is no limit until then, since nothing can join without this.
answering='' must_change=false
until converge; do
  if [[ $failure == refused ]]; then
    ((SECONDS - ${answering:=$SECONDS} < brief_seconds)) ||
      stop "root's password is not the one in MYSQL_PWD, nor any earlier one that is at hand. $REMEDY"
  elif [[ $WHEN == before ]] && ! $must_change; then
    ((SECONDS < brief_seconds)) || finish "left to the Job that runs beside FE. $reason"
  elif [[ $WHEN == beside && $failure == silent ]]; then
    answering=''
  else
    ((SECONDS - ${answering:=$SECONDS} < PATIENCE_SECONDS)) || stop "$reason"
  fi
  pause
done
finish "root has the password in MYSQL_PWD"
