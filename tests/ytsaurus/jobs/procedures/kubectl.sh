#!/bin/bash
# A stand-in for kubectl. The StatefulSet `tnd` has one outdated pod for as long as the file `outdated` is there.
shift
case $* in
  exec*) exec "${@:6}" ;;
  'get statefulset'*) echo "1 1 new $3" ;;
  'get pods --selector=app'*) echo 'ms-0 true' ;;
  'get pods --selector=yt_component=tnd,'*) [[ ! -f outdated ]] || echo pod/tnd-0 ;;
  'delete pod/tnd-0') rm outdated ;;
  'get pods'* | label*) ;;
  *) exit 1 ;;
esac
