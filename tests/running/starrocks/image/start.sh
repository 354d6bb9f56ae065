#!/bin/bash
# A stand-in for start_fe.sh, start_be.sh and start_cn.sh. It runs the server in the foreground.

set -e
role=$(basename "$0" .sh)
role=${role#start_}
cd "$(dirname "$0")/.."
echo $$ > "bin/$role.pid"
PYTHONPATH=lib exec python3 -m stand_in.server "$role" "$@"
