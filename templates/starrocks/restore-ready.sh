#!/bin/bash
# Succeeds when FE listens on the port $1. The restore is recorded first, so no client writes to an FE that would
# restore again.
set -eu
record=$RESTORE_META_DIR/offprint-restored
: <> "/dev/tcp/127.0.0.1/$1"
[[ ! -e $record ]] || exit 0
# FE opens the port just before it rewrites its nodes and storage volumes, and exits if that fails.
sleep 10
: <> "/dev/tcp/127.0.0.1/$1"
echo "$RESTORE_CLUSTER_GENERATION" > "$record.new"
sync "$record.new"
mv "$record.new" "$record"
sync "$RESTORE_META_DIR"
