name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Debian, because Ubuntu has no Chromium package. Privileged, because tests make mount and network namespaces.
    container:
      image: python:3.12-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Upgrade tests run the released commit.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: bash .ci/run

  systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, python: "3.13" }
          - { os: macos-15-intel, python: "3.11" } # It has no wheels for the model.
          - { os: windows-latest, python: "3.11" }
          - { os: windows-latest, python: "3.13" } # From 3.12 on, Python reports files' times and ids in other ways.
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: From a fresh clone to an answer
        if: runner.os == 'macOS'
        run: |
          scripts/run refs code_context/settings.py:load_settings
          scripts/run stop
      - name: From a fresh clone to an answer, in Windows PowerShell
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          scripts\run.ps1 refs code_context/settings.py:load_settings
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          scripts\run.ps1 stop
      - name: Install the tests' tools
        run: |
          python -I scripts/install.py dev,languages
          echo "$GITHUB_WORKSPACE/.venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}" >>"$GITHUB_PATH"
      - run: grep -v '^#' .ci/portable-tests.txt | xargs pytest --quiet --numprocesses auto
      - name: The model
        if: matrix.os != 'macos-15-intel'
        run: |
          python -I scripts/install.py embedding,languages
          pytest --quiet -m model tests/embedding/test_download.py tests/platform/test_model.py
