"""StarRocks on a real kubelet, with stand-ins for its servers."""
