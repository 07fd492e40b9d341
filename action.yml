name: Roomscope
description: Load-test and price game rooms on Cloudflare Durable Objects
inputs:
  args:
    description: >-
      The arguments of roomscope, one to a line, so that none needs quoting. With none, the action only puts roomscope on the PATH.
    default: ""
  run:
    description: The folder in which a command that plays saves its run. The run is then added to the job's summary.
    default: ""
runs:
  using: composite
  steps:
    # A later use in the same job finds the program there, and skips to the run.
    - name: Name the cache
      id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [ -x "$RUNNER_TEMP/roomscope/bin/roomscope" ]; then exit 0; fi
        sum=$(find . -type f -not -path './.git/*' -print0 | LC_ALL=C sort -z | xargs -0 git hash-object | git hash-object --stdin)
        echo "key=roomscope-$RUNNER_OS-$RUNNER_ARCH-$sum" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/roomscope/bin" >> "$GITHUB_PATH"
        echo "ROOMSCOPE_CACHE=$RUNNER_TEMP/roomscope/cache" >> "$GITHUB_ENV"
    - name: Restore the program and workerd
      id: cache
      if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/roomscope
        key: ${{ steps.source.outputs.key }}
    - if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build Roomscope, and fetch workerd
      if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        CGO_ENABLED=0 go build -buildvcs=false -o "$RUNNER_TEMP/roomscope/bin/" ./cmd/roomscope
        # The shortest run that fetches it. Its verdict does not matter.
        "$RUNNER_TEMP/roomscope/bin/roomscope" rates --players 1 --duration 1s --out "$RUNNER_TEMP/roomscope-first" >/dev/null || true
    # Saved now, since a job whose game fails would save nothing at its end.
    - if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/roomscope
        key: ${{ steps.source.outputs.key }}
    - name: Run Roomscope
      if: inputs.args != ''
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        RUN: ${{ inputs.run }}
      run: |
        args=()
        while IFS= read -r arg; do
          if [ -n "$arg" ]; then args+=("$arg"); fi
        done <<< "$ARGS"
        if [ -n "$RUN" ]; then args+=(--out "$RUN"); fi
        # exec, so that a cancelled job's signal reaches Roomscope and it can tear down.
        exec roomscope "${args[@]}"
    - name: Add the run to the job's summary
      if: always() && inputs.run != ''
      shell: bash
      env:
        RUN: ${{ inputs.run }}
      run: |
        if [ -f "$RUN/run.json" ]; then roomscope report "$RUN" --format markdown >> "$GITHUB_STEP_SUMMARY"; fi
