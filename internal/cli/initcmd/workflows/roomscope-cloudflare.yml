# Deploys Roomscope's bench to Cloudflare, measures it, and deletes it.
# It needs the secrets CLOUDFLARE_API_TOKEN and CLOUDFLARE_ACCOUNT_ID.
# On a paid account, set the variable ROOMSCOPE_PAID to 1: limits takes more than the Free plan's day.
# Put where Roomscope comes from in place of ./put-your-roomscope-action-here, as OWNER/REPOSITORY@COMMIT.
name: Roomscope on Cloudflare
on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:
    inputs:
      command:
        description: What to measure
        type: choice
        options: [rates, soak, limits]
      max-cost:
        description: The most that the run may cost, in dollars
        default: "1"
permissions: {}
concurrency: roomscope-cloudflare

jobs:
  measure:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # The bench gets this name, by which the teardown finds it.
      BENCH: roomscope-bench-${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: ./put-your-roomscope-action-here
      - name: Measure
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ secrets.CLOUDFLARE_ACCOUNT_ID }}
          ROOMSCOPE_PAID: ${{ vars.ROOMSCOPE_PAID }}
          COMMAND: ${{ inputs.command }}
          MAX_COST: ${{ inputs.max-cost }}
        # exec, so that a cancelled job's signal reaches Roomscope and it can tear down.
        run: |
          exec roomscope "${COMMAND:-rates}" --cloudflare --bench-name "$BENCH" --max-cost "${MAX_COST:-1}" \
            --out run --junit run/junit.xml
      - name: Add the run to the job's summary
        if: always()
        run: if [ -f run/run.json ]; then roomscope report run --format markdown >> "$GITHUB_STEP_SUMMARY"; fi
      - name: Tear down
        if: always()
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ secrets.CLOUDFLARE_ACCOUNT_ID }}
        run: |
          roomscope bench down "$BENCH"
          roomscope bench sweep --older-than 1d
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: roomscope
          path: run
