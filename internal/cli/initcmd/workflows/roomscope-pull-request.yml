# Plays roomscope.yaml against the base and the head of a pull request, locally and with no secrets.
# Put where Roomscope comes from in place of ./put-your-roomscope-action-here, as OWNER/REPOSITORY@COMMIT.
name: Roomscope on a pull request
on: pull_request
permissions: {}
env:
  # The folder of the game's wrangler config and roomscope.yaml.
  GAME: "."
  # The command that builds it there. If this is empty, it is the script build of its package.json, if it has one.
  BUILD: ""
  # What else play needs to start it, such as --config wrangler.game.jsonc --var KEY=test. No flag may hold a space.
  PLAY_FLAGS: ""
defaults:
  run:
    shell: bash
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
      - uses: ./put-your-roomscope-action-here
      - name: Install and build each side
        run: |
          # The nearest lock file says which package manager it is, and where a workspace has its root.
          install() {
            folder="$PWD/$1/$GAME"
            manager=npm
            while :; do
              if [ -f "$folder/pnpm-lock.yaml" ]; then manager=pnpm; break; fi
              if [ -f "$folder/bun.lock" ] || [ -f "$folder/bun.lockb" ]; then manager=bun; break; fi
              if [ -f "$folder/yarn.lock" ]; then manager=yarn; break; fi
              if [ -f "$folder/package-lock.json" ]; then break; fi
              if [ "$folder" -ef "$1" ]; then folder="$PWD/$1/$GAME"; break; fi
              folder=$(dirname "$folder")
            done
            if [ ! -f "$folder/package.json" ]; then return; fi
            if ! command -v "$manager" > /dev/null; then npm install --global "$manager"; fi
            # A yarn or pnpm that package.json names is fetched by Corepack.
            if grep -Eq '"packageManager": *"(yarn|pnpm)' "$folder/package.json"; then corepack enable; fi
            if [ -f "$folder/package-lock.json" ] && [ "$manager" = npm ]; then
              (cd "$folder" && npm ci)
            else
              (cd "$folder" && "$manager" install)
            fi
          }
          build() {
            cd "$1/$GAME"
            if [ -n "$BUILD" ]; then
              bash -e -c "$BUILD"
            elif [ -f package.json ] && [ "$(node -p "'build' in (require('./package.json').scripts ?? {})")" = true ]; then
              "$manager" run build
            fi
          }
          install head
          (build head)
          # A base that is broken, or that has no game yet, is not this change's fault.
          if ! { [ -d "base/$GAME" ] && install base && (build base); }; then
            echo "::warning::The base could not be installed or built."
          fi
      # Both sides play the head's scenario on one machine.
      - name: Play the base
        run: |
          read -ra flags <<< "$PLAY_FLAGS"
          roomscope play "head/$GAME/roomscope.yaml" --project "base/$GAME" "${flags[@]}" --out runs/base || true
      - name: Play the head
        run: |
          read -ra flags <<< "$PLAY_FLAGS"
          roomscope play "head/$GAME/roomscope.yaml" --project "head/$GAME" "${flags[@]}" --out runs/head \
            --junit runs/junit.xml
      - name: Compare them
        if: ${{ !cancelled() }}
        run: |
          if [ ! -f runs/head/run.json ]; then exit 0; fi
          roomscope report runs/head --format markdown --out runs/comment.md
          status=0
          if [ -f runs/base/run.json ]; then
            roomscope compare runs/base runs/head --source-dir "$GAME" --format markdown --out runs/change.md \
              --fail-on 20usd || status=$?
          else
            echo "The base did not play, so nothing was compared." > runs/change.md
            echo "::warning::$(cat runs/change.md)"
          fi
          if [ -f runs/change.md ]; then { echo; cat runs/change.md; } >> runs/comment.md; fi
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
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ ! -f comment.md ]; then exit 0; fi
          # GitHub takes at most 65,536 characters.
          { echo '<!-- roomscope -->'; head -c 65000 comment.md; } > body.md
          comments="repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- roomscope -->"))) | .id'
          id=$(gh api "$comments" --paginate --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" --field body=@body.md --silent
          else
            gh api "$comments" --field body=@body.md --silent
          fi
