# Builds the VSIX of each platform on that platform, because hnswlib-node is compiled at install.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-22.04, models: true }
          - { target: linux-arm64, runner: ubuntu-22.04-arm, models: true }
          - { target: darwin-arm64, runner: macos-14, models: true }
          # ONNX Runtime has no build for Intel Macs, so this VSIX searches by keyword only.
          - { target: darwin-x64, runner: macos-15-intel, models: false }
          - { target: win32-x64, runner: windows-2022, models: true }
          - { target: win32-arm64, runner: windows-11-arm, models: true }
    defaults:
      run:
        shell: bash
    env:
      ORT_DISABLE_TELEMETRY: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run package
      - name: Index and search with the packaged files
        run: |
          python -m zipfile -e footnote-${{ matrix.target }}-*.vsix "$RUNNER_TEMP/vsix"
          mkdir "$RUNNER_TEMP/kettle"
          cd "$RUNNER_TEMP/kettle"
          printf '# Kettle\n\nThe server listens on port 4180 by default.\n' > README.md
          node ../vsix/extension/dist/cli.cjs index
          node ../vsix/extension/dist/cli.cjs search "port" | grep 4180
      - name: Ask
        if: matrix.models
        run: |
          cd "$RUNNER_TEMP/kettle"
          node ../vsix/extension/dist/cli.cjs ask "Which port does the server listen on by default?" | grep 4180
      - uses: actions/upload-artifact@v4
        with:
          name: footnote-${{ matrix.target }}
          path: "*.vsix"
          if-no-files-found: error
