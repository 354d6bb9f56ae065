"""offprint itself in a container, installed from deploy/watcher."""
