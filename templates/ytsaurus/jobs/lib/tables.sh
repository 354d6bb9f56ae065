# A bundle with no cells counts as healthy too.
has_healthy_cells() {
  local bundle=//sys/tablet_cell_bundles/sys
  exists "$bundle" && [[ $(json "$bundle/@tablet_cell_count") == [1-9]* && $(json "$bundle/@health") == '"good"' ]]
}

# serves PROXY: whether it answers, and takes the token in YT_TOKEN.
serves() { env -u YT_DRIVER_CONFIG_PATH YT_PROXY="$1" yt exists //sys >/dev/null; }

has_program() { command -v "$1" >/dev/null; }
