addresses={{ addresses }}
cluster={{ cluster_name }}

wait_for "the masters to be set up" is_unlocked
user queue_agent superuser "${YT_TOKEN-}"

if has_program init_queue_agent_state; then
  wait_for "the tablet cells of the bundle sys" has_healthy_cells
  wait_for "the HTTP proxies to take this Job's token" serves {{ proxy }}
  # Before 24.1 it took other flags.
  init_queue_agent_state --latest --proxy {{ proxy }} ||
    init_queue_agent_state --create-registration-table --create-replicated-table-mapping-table \
      --recursive --ignore-existing --proxy {{ proxy }}
else
  say "this image has no init_queue_agent_state, so no table is made"
fi

config="queue_agent={controller={enable_automatic_trimming=%true}};cypress_synchronizer={policy=watching;clusters=[$cluster]}"
change create document //sys/queue_agents/config --attributes "{value={$config}}" --recursive --ignore-existing

entry=//sys/@cluster_connection/queue_agent
if exists "$entry/stages/production"; then
  put "$entry/stages/production/addresses" "$addresses"
else
  consumers='{resolve_symlinks=%true;resolve_replicas=%true}'
  put "$entry" "{stages={production={addresses=$addresses}};queue_consumer_registration_manager=$consumers}"
fi
publish_connection {{ cluster }}
