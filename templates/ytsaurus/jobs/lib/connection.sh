# Copies the cluster's connection to //sys/clusters/NAME. Other Jobs may be changing it meanwhile.
publish_connection() {
  local copied='' current
  for _ in {1..5}; do
    current=$(yt get --format '<format=text>yson' //sys/@cluster_connection)
    [[ $current != "$copied" ]] || break
    put "//sys/clusters/$1" "$current"
    copied=$current
  done
}
