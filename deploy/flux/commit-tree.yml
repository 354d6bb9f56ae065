# Renders each environment in offprint.yaml that has an `output`, and commits the files. See docs/guide/flux.md.
#
# Copy this to .github/workflows/, and set these repository variables:
#   OFFPRINT_GIT_URL  the URL of offprint's Git repository
#   OFFPRINT_GIT_REV  the commit of offprint to build
name: Render for Flux
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: write
concurrency: render-for-flux
jobs:
  render:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v5
      with:
        # Takes the branch's newest commit, in case this run had to wait for another.
        ref: ${{ github.ref }}
    - name: Install offprint
      env:
        OFFPRINT_GIT_URL: ${{ vars.OFFPRINT_GIT_URL }}
        OFFPRINT_GIT_REV: ${{ vars.OFFPRINT_GIT_REV }}
      run: cargo install --locked --no-default-features --git "$OFFPRINT_GIT_URL" --rev "$OFFPRINT_GIT_REV" offprint
    - name: Render
      run: offprint render
    - name: Commit
      run: |
        git add --all
        if git diff --cached --quiet; then exit 0; fi
        git config user.name 'github-actions[bot]'
        git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
        git commit --message "Render $(git rev-parse --short HEAD)"
        git pull --rebase
        git push
