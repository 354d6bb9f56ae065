export YT_PROXY={{ proxy }} CHYT_CTL_ADDRESS={{ controller }}

cliques=//sys/access_control_object_namespaces/chyt
# Tells a clique that this script left half made from one that is in use, whose options must stay.
unfinished=//sys/@offprint_ch_public_unfinished

controller_answers() { yt clickhouse ctl list >/dev/null; }

option() { change clickhouse ctl set-option --alias ch_public "$1" "$2"; }

wait_for "the HTTP proxies, this Job's token and strawberry's setup" exists "$cliques"
if ! exists "$cliques/ch_public"; then
  wait_for "the strawberry controller" controller_answers
  put "$unfinished" %true
  change clickhouse ctl create ch_public
fi

if exists "$unfinished"; then
  change create scheduler_pool --attributes '{name=chyt;pool_tree=default}' --ignore-existing
  option pool chyt
  option enable_geodata %false
  option instance_count 1
  option instance_cpu 1
  memory='reader=100000000;chunk_meta_cache=100000000;compressed_cache=100000000;clickhouse=100000000;'
  memory+='clickhouse_watermark=10;footprint=500000000;log_tailer=100000000;'
  memory+='watchdog_oom_watermark=0;watchdog_oom_window_watermark=0'
  option instance_memory "{$memory}"
  grant "$cliques/ch_public/principal" everyone use
  change clickhouse ctl start ch_public
  change remove "$unfinished" --force
fi
