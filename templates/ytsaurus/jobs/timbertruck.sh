schema='[{name=value;type=string};{name=codec;type=string};{name=source_uri;type=string};{name=meta;type=any};'
schema+='{name="\x24timestamp";type=uint64};{name="\x24cumulative_data_weight";type=int64}]'

# deliver_to FOLDER
deliver_to() {
  change create map_node "$1" --recursive --ignore-existing
  grant "$1" robot-timbertruck 'read;write;remove;create'
}

# log FOLDER EXPORT_FOLDER EXPORT_FOLDER_AS_YSON
log() {
  # Rows stay in the queue for a day, and are exported each half hour, to be kept for two weeks.
  local trim='{enable=%true;retained_lifetime_duration=86400000}' id
  local export="{default={export_directory=$3;export_period=1800000;export_ttl=1209600000}}"
  local queue="dynamic=%true;schema=$schema;commit_ordering=strong;optimize_for=scan;tablet_cell_bundle=sys"
  change create table "$1/queue" --recursive --ignore-existing \
    --attributes "{$queue;auto_trim_config=$trim;static_export_config=$export}"
  change mount-table "$1/queue"

  change create queue_producer "$1/producer" --recursive --ignore-existing \
    --attributes '{min_data_versions=0;min_data_ttl=0;max_data_ttl=2592000000;tablet_cell_bundle=sys}'
  change mount-table "$1/producer"

  change create map_node "$2" --recursive --ignore-existing
  id=$(json "$1/queue/@id")
  put "$2/@queue_static_export_destination" "{originating_queue_id=$id}"
}

wait_for "the masters to be set up" is_unlocked
user robot-timbertruck ordinary "$USER_TOKEN"
grant //sys/accounts/sys robot-timbertruck use
{% for folder in folders %}
deliver_to {{ folder }}
{% endfor %}

wait_for "the tablet cells of the bundle sys" has_healthy_cells
{% for log in logs %}
log {{ log }}
{% endfor %}
