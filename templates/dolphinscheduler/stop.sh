# The image's shell is process 1 and passes no signal on to Java, so signal its children.
grep -qx java /proc/1/comm && exit 0
for process in /proc/[0-9]*; do
  if grep -qsx 'PPid:.1' "$process/status" && [ "$process/root" -ef / ]; then
    kill "${process#/proc/}" || true
  fi
done
