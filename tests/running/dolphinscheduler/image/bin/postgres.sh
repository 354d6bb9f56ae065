#!/bin/bash
# Starts PostgreSQL from the variables that the official image reads. A new database listens only once it is set up.
set -euo pipefail
programs=(/usr/lib/postgresql/*/bin)
as_owner=(setpriv --reuid=postgres --regid=postgres --init-groups)
if [[ ! -f $PGDATA/PG_VERSION ]]; then
  install --directory --owner=postgres --mode=700 "$PGDATA"
  printf '%s\n' "$POSTGRES_PASSWORD" >/tmp/password
  "${as_owner[@]}" "${programs[0]}/initdb" --no-sync --encoding=UTF8 --username="$POSTGRES_USER" --pwfile=/tmp/password
  echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
  echo "CREATE DATABASE \"$POSTGRES_DB\"" | "${as_owner[@]}" "${programs[0]}/postgres" --single postgres
fi
exec "${as_owner[@]}" "${programs[0]}/postgres" -c 'listen_addresses=*' -c unix_socket_directories=/tmp
