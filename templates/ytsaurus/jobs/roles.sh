{% if secondary_tags %}
  cells_have_registered() {
    [[ $(json //sys/@registered_master_cell_tags | grep -oE '[0-9]+' | sort -n | xargs) == {{ secondary_tags }} ]]
  }
  wait_for "the secondary cells to register" cells_have_registered
  local propagated
  propagated=$(json //sys/@dynamically_propagated_masters_cell_tags)
  if [[ $propagated == *[0-9]* ]]; then
    say "the cells $propagated joined after the masters started; restart the masters from new read-only snapshots"
    exit 1
  fi
{% endif %}
  put //sys/@config/multicell_manager/cell_descriptors {{ cell_descriptors }}
  put //sys/@config/multicell_manager/remove_secondary_cell_default_roles %true
