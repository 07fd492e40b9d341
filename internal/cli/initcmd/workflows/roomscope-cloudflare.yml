# Deploys Roomscope's bench to Cloudflare, measures it, and deletes it.
# It needs the secrets CLOUDFLARE_API_TOKEN and CLOUDFLARE_ACCOUNT_ID.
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
      - uses: roomscope/roomscope@main
      - name: Measure
        uses: roomscope/roomscope@main
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ secrets.CLOUDFLARE_ACCOUNT_ID }}
        with:
          run: run
          args: |
            ${{ inputs.command || 'rates' }}
            --cloudflare
            --bench-name=${{ env.BENCH }}
            --max-cost=${{ inputs.max-cost || '1' }}
            --junit=run/junit.xml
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
