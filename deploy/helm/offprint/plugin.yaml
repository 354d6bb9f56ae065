# A post-renderer for Helm 4, which runs the offprint that is on PATH. Install this folder with `helm plugin install`.
# Helm 3 needs no plugin, and cannot load its own plugins while this one is in its plugin folder.
# See docs/reference/gitops.md.
apiVersion: v1
type: postrenderer/v1
name: offprint
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: offprint
    # Procedures are left out, because Helm applies everything at once and cannot replace a Job.
    args: [render, "-", --skip=all]
