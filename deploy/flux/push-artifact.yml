# Renders the environment `prod` of offprint.yaml, and pushes it as an OCI artifact for oci-source.yaml to read.
#
# Copy this to .github/workflows/, and set these repository variables:
#   OFFPRINT_GIT_URL  the URL of offprint's Git repository
#   OFFPRINT_GIT_REV  the commit of offprint to build
#   OFFPRINT_IMAGE    your image of offprint, which runs the Job that refuses dangerous changes
name: Push for Flux
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  packages: write
concurrency: push-for-flux
jobs:
  push:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v5
    - uses: fluxcd/flux2/action@v2.7.0
    - uses: docker/login-action@v3
      with:
        registry: ghcr.io
        username: ${{ github.actor }}
        password: ${{ github.token }}
    - name: Install offprint
      env:
        OFFPRINT_GIT_URL: ${{ vars.OFFPRINT_GIT_URL }}
        OFFPRINT_GIT_REV: ${{ vars.OFFPRINT_GIT_REV }}
      run: cargo install --locked --no-default-features --git "$OFFPRINT_GIT_URL" --rev "$OFFPRINT_GIT_REV" offprint
    - name: Render
      env:
        OFFPRINT_IMAGE: ${{ vars.OFFPRINT_IMAGE }}
      run: |
        offprint render --env prod --image "offprint=$OFFPRINT_IMAGE" --output-dir tree \
          --layout flux --flux-source OCIRepository/databases --flux-path .
    - name: Push
      run: |
        artifact="oci://ghcr.io/${GITHUB_REPOSITORY,,}/databases"
        flux push artifact "$artifact:$GITHUB_SHA" --path tree \
          --source "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --revision "$GITHUB_REF_NAME@sha1:$GITHUB_SHA"
        flux tag artifact "$artifact:$GITHUB_SHA" --tag latest
