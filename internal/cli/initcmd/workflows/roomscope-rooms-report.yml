# Collects each day's usage, and early in each month mails the report on the last.
# It needs the secrets CLOUDFLARE_API_TOKEN, CLOUDFLARE_ACCOUNT_ID and SMTP_URL, and the variables MAIL_TO and MAIL_FROM.
# The history holds room names and costs, and anyone who can read the repository can download it: use a private one.
# Put where Roomscope comes from in place of ./put-your-roomscope-action-here, as OWNER/REPOSITORY@COMMIT.
name: Roomscope rooms report
on:
  schedule:
    - cron: "41 3 * * *"
  workflow_dispatch:
permissions: {}
concurrency: roomscope-rooms-report

jobs:
  report:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read
    steps:
      - uses: ./put-your-roomscope-action-here
      # An artifact and not a cache, which may be evicted. If one is there and cannot be fetched, the job stops.
      - name: Fetch the history
        id: history
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          ours='[.artifacts[] | select((.expired | not) and .workflow_run.head_repository_id == .workflow_run.repository_id)]'
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=roomscope-history" --jq "$ours | max_by(.created_at) | .workflow_run.id // empty")
          if [ -n "$run" ]; then
            gh run download "$run" --repo "$GITHUB_REPOSITORY" --name roomscope-history
            exit 0
          fi
          earlier=$(gh run list --repo "$GITHUB_REPOSITORY" --workflow "$GITHUB_WORKFLOW" --status success --limit 1 --json databaseId --jq length)
          if [ "$earlier" != 0 ]; then
            touch history-lost
            echo "::error::The history has expired or was deleted. A new one begins, with only the days that Cloudflare still has."
          fi
      - name: Collect
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ secrets.CLOUDFLARE_ACCOUNT_ID }}
        run: |
          roomscope rooms-report --collect --db history.db
          roomscope rooms-report --db history.db --top 10 --format markdown >> "$GITHUB_STEP_SUMMARY"
      # Tried on several days, in case one fails. The history records the send, so it is mailed once.
      - name: Mail last month's report
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ secrets.CLOUDFLARE_ACCOUNT_ID }}
          SMTP_URL: ${{ secrets.SMTP_URL }}
          MAIL_TO: ${{ vars.MAIL_TO }}
          MAIL_FROM: ${{ vars.MAIL_FROM }}
        run: |
          if [ "$(date -u +%-d)" -le 5 ]; then
            roomscope rooms-report --db history.db --month last --mail-to "$MAIL_TO" --mail-from "$MAIL_FROM"
          fi
      - name: Keep the history
        if: always() && steps.history.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: roomscope-history
          path: history.db
          overwrite: true
          retention-days: 90
      # Last, so that today's usage is kept all the same.
      - name: Fail if the history was lost
        if: always()
        run: test ! -f history-lost
