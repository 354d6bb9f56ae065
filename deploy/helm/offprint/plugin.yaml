# A post-renderer for Helm 4: `helm plugin install` this folder. It runs the offprint on PATH.
# Helm 3 needs no plugin, and cannot load its own while this one is in its plugin folder.
apiVersion: v1
type: postrenderer/v1
name: offprint
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: offprint
    # Helm keeps no order, and cannot replace a Job.
    args: [render, "-", --skip=all]
