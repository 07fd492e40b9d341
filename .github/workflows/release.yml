# Builds every platform's archive and npm packages for a tag such as v1.2.3, and attaches them to a GitHub release.
# They go to npm only if the variable PUBLISH_TO_NPM is true. That needs the secret NPM_TOKEN, of an account that holds
# the name roomscope and the scope @roomscope.
name: Release
on:
  push:
    tags: ["v[0-9]*"]
permissions: {}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: .ci/run
      - run: VERSION="$GITHUB_REF_NAME" packaging/build "$RUNNER_TEMP/packages" --all
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: ${{ runner.temp }}/packages

  # A job of its own, so that nothing that is fetched for the build runs with the right to publish.
  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum --check checksums.txt
          early=false
          if [[ "$GITHUB_REF_NAME" == *-* ]]; then early=true; fi
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --prerelease="$early" --generate-notes ./*
      - name: Publish to npm
        if: vars.PUBLISH_TO_NPM == 'true'
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry="$(npm config get registry)"
          echo "${registry#https:}:_authToken=\${NPM_TOKEN}" > "$HOME/.npmrc"
          tag=latest
          if [[ "$GITHUB_REF_NAME" == *-* ]]; then tag=next; fi
          # The platforms' packages go first, since the small one names them.
          for package in ./roomscope-[a-z]*.tgz ./roomscope-[0-9]*.tgz; do
            npm publish "$package" --access public --tag "$tag"
          done
