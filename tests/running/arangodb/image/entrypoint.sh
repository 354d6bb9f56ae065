#!/bin/sh
# The official entrypoint looks for its data in /var/lib/arangodb3, and with none there wants a variable that says how to
# log in. So a container that relied on it would not start.
case $1 in -*) set -- arangod "$@" ;; esac
if [ "$1" = arangod ] && [ ! -f /var/lib/arangodb3/SERVER ] &&
  [ -z "${ARANGO_ROOT_PASSWORD+set}${ARANGO_NO_AUTH-}${ARANGO_RANDOM_ROOT_PASSWORD-}" ]; then
  echo "there is no database yet, and no variable says how root logs in" >&2
  exit 1
fi
exec "$@"
