bundles=//sys/tablet_cell_bundles

# A bundle that has been set up, by this script or by the operator, keeps its settings.
is_new() {
  local count
  if exists "$bundles/$1/@offprint_cell_count"; then return 1; fi
  count=$(json "$bundles/$1/@tablet_cell_count") || exit 1
  ((count == 0))
}

# cells BUNDLE COUNT: adds cells up to the count. It notes the count and does so once for each, or a
# run in the middle of an upgrade would bring back the cells that were removed for it.
cells() {
  local noted=$bundles/$1/@offprint_cell_count count
  if exists "$noted"; then
    count=$(json "$noted")
    if ((count == $2)); then return; fi
  fi
  count=$(json "$bundles/$1/@tablet_cell_count")
  for (( ; count < $2; count++)); do
    change create tablet_cell --attributes "{tablet_cell_bundle=$1}"
  done
  put "$noted" "$2"
}

wait_for "the masters to be set up" is_unlocked
exists "$bundles/sys" || change create tablet_cell_bundle --attributes {{ sys }}
{% for bundle in bundles %}

{% if bundle.options or bundle.filter %}
if is_new {{ bundle.name }}; then
{% if bundle.options %}
  # In one write, because the quorums must fit the replication factor at all times.
  options=$(json "$bundles/{{ bundle.name }}/@options" | jq -c --argjson new {{ bundle.options }} '. + $new')
  put "$bundles/{{ bundle.name }}/@options" "$options" --format=json
{% endif %}
{% if bundle.filter %}
  put "$bundles/{{ bundle.name }}/@node_tag_filter" {{ bundle.filter }}
{% endif %}
fi
{% endif %}
cells {{ bundle.name }} {{ bundle.cells }}
{% endfor %}
