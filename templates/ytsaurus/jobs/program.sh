# The image may have no client that could tell when the cluster is ready, so its program is tried.
# In the end the pod fails, which shows in the Job's status, and Kubernetes starts it again.
tries=1
until {{ command }}; do
  ((tries++ < 30)) || exit 1
  say "trying again in 10 seconds"
  sleep 10
done
