# Lets `images` also set the variable OFFPRINT_IMAGE of the sidecars.
images:
- {kind: Deployment, path: 'spec/template/spec/containers[]/env[]/value'}
