#!/bin/bash
# A stand-in for stop_fe.sh, stop_be.sh and stop_cn.sh. Only with `-g` does the server get to clean up.

set -e
role=$(basename "$0" .sh)
pid=$(< "$(dirname "$0")/${role#stop_}.pid")
if [[ $1 == -g ]]; then kill -TERM "$pid"; else kill -KILL "$pid"; fi
while kill -0 "$pid" 2> /dev/null; do sleep 1; done
