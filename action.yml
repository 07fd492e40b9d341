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
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build Roomscope
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [ ! -x "$RUNNER_TEMP/roomscope-bin/roomscope" ]; then
          CGO_ENABLED=0 go build -buildvcs=false -o "$RUNNER_TEMP/roomscope-bin/" ./cmd/roomscope
          echo "$RUNNER_TEMP/roomscope-bin" >> "$GITHUB_PATH"
        fi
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
