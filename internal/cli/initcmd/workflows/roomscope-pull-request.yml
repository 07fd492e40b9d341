# Plays roomscope.yaml against the base and the head of a pull request, locally and with no secrets.
name: Roomscope on a pull request
on: pull_request
permissions: {}
concurrency:
  group: roomscope-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  measure:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          path: head
          persist-credentials: false
      - name: Install each side's packages
        run: |
          for side in base head; do
            if [ -f "$side/package-lock.json" ]; then (cd "$side" && npm ci); fi
          done
      # Both sides play the head's scenario on one machine. The base's own faults are not this change's.
      - name: Play the base
        uses: roomscope/roomscope@main
        continue-on-error: true
        with:
          args: |
            play
            head/roomscope.yaml
            --project=base
            --out=runs/base
      - name: Play the head
        uses: roomscope/roomscope@main
        with:
          run: runs/head
          args: |
            play
            head/roomscope.yaml
            --project=head
            --junit=runs/junit.xml
      - name: Compare them
        if: ${{ !cancelled() && hashFiles('runs/base/run.json') != '' && hashFiles('runs/head/run.json') != '' }}
        run: |
          status=0
          roomscope compare runs/base runs/head --format markdown --out runs/comment.md --fail-on 20usd || status=$?
          cat runs/comment.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: roomscope
          path: runs

  # A job of its own, so that the pull request's code never runs with the right to write.
  comment:
    needs: measure
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: roomscope
      - name: Keep one comment up to date
        if: hashFiles('comment.md') != ''
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          { echo '<!-- roomscope -->'; cat comment.md; } > body.md
          comments="repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- roomscope -->"))) | .id'
          id=$(gh api "$comments" --paginate --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" --field body=@body.md --silent
          else
            gh api "$comments" --field body=@body.md --silent
          fi
