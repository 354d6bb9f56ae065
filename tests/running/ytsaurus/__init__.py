"""YTsaurus on a real kubelet, with stand-ins for its servers and the real `yt` client."""
