# Copies the cluster's connection to //sys/clusters/NAME. Other Jobs may be changing it meanwhile.
publish_connection() {
  local copied='' current
  while :; do
    current=$(yt get --format '<format=text>yson' //sys/@cluster_connection)
    [[ $current != "$copied" ]] || break
    put "//sys/clusters/$1" "$current"
    copied=$current
  done
}
