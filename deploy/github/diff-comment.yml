# Comments on each pull request with what it restarts and endangers, and fails on a danger that is not accepted.
# It covers every environment in offprint.yaml, and uses the runner's kustomize and Helm. See docs/guide/review.md.
#
# Copy this to .github/workflows/, and set these repository variables:
#   OFFPRINT_GIT_URL  the URL of offprint's Git repository
#   OFFPRINT_GIT_REV  the commit of offprint to build
name: Review database changes
on:
  pull_request:
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: offprint-diff-${{ github.event.number }}
  cancel-in-progress: true
jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
    # This checks out the merge of the pull request, whose first parent is the branch that it goes into.
    - uses: actions/checkout@v5
      with:
        fetch-depth: 2
        persist-credentials: false
    - name: Install offprint
      env:
        OFFPRINT_GIT_URL: ${{ vars.OFFPRINT_GIT_URL }}
        OFFPRINT_GIT_REV: ${{ vars.OFFPRINT_GIT_REV }}
      run: cargo install --locked --no-default-features --git "$OFFPRINT_GIT_URL" --rev "$OFFPRINT_GIT_REV" offprint
    - name: Compare
      run: offprint diff --base HEAD^1 --format markdown | tee "$RUNNER_TEMP/comment.md" >>"$GITHUB_STEP_SUMMARY"
      shell: bash
    # A pull request from a fork has no right to comment. The job's summary has the same text.
    - name: Comment
      if: github.event.pull_request.head.repo.full_name == github.repository
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.number }}
      run: |
        ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- offprint diff -->"))) | .id'
        id=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
        if [ -n "$id" ]; then
          gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" --field "body=@$RUNNER_TEMP/comment.md"
        else
          gh api --silent "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/comment.md"
        fi
      shell: bash
    - name: Fail on a danger
      run: offprint diff --base HEAD^1 --fail-on danger
