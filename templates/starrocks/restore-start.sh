#!/bin/bash
# Runs FE's own command. FE replaces its catalog at every start that has RESTORE_CLUSTER_SNAPSHOT, so that is taken away
# once the startup probe has recorded this generation, or a later one.
set -eu
record=$RESTORE_META_DIR/offprint-restored
if [[ -e $record ]]; then
  restored=$(< "$record")
  if [[ ! $restored =~ ^-?[0-9]+$ ]]; then
    echo "$record does not hold a generation. Delete it to restore, or set disasterRecovery.enabled to false." >&2
    exit 1
  fi
  if ((restored >= RESTORE_CLUSTER_GENERATION)); then
    echo "Generation $restored is already restored. Set disasterRecovery.enabled to false, or raise the generation." >&2
    unset RESTORE_CLUSTER_SNAPSHOT
  else
    # FE is about to delete the catalog that this record speaks of.
    rm "$record"
    sync "$RESTORE_META_DIR"
  fi
fi
exec "$@"
