# Plays roomscope.yaml from four GitHub runners at once. Copy it to .github/workflows/,
# and put where Roomscope comes from in place of ./put-your-roomscope-action-here, as OWNER/REPOSITORY@COMMIT.
name: Roomscope in shards
on:
  workflow_dispatch:
    inputs:
      url:
        description: Where the game runs
        required: true
permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      start: ${{ steps.clock.outputs.start }}
    steps:
      # Long enough for every runner to start and to build Roomscope.
      - id: clock
        run: echo "start=$(date -u -d '+6 minutes' +%FT%TZ)" >> "$GITHUB_OUTPUT"

  play:
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./put-your-roomscope-action-here
        with:
          args: |
            play
            roomscope.yaml
            --url=${{ inputs.url }}
            --shard=${{ matrix.shard }}/${{ strategy.job-total }}
            --start-at=${{ needs.plan.outputs.start }}
            --out=shards/${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shards

  merge:
    needs: play
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - uses: ./put-your-roomscope-action-here
      - run: roomscope merge shards/* --out run
      - if: always()
        run: roomscope report run --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: run
          path: run
