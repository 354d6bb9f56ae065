collector:
  cluster: ["indices:data/write/bulk", "cluster:monitor/*"]
  indices:
    "*": {"*": ["indices:data/*", "indices:admin/create", "indices:admin/mapping/put"]}
