name: Refresh
on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
permissions: {}
concurrency: refresh
jobs:
  # This job runs upstream's code, so its token can only read.
  propose:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      proposed: ${{ steps.propose.outputs.proposed }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          command: none
      - id: propose
        run: ocsnap propose latest --out "$RUNNER_TEMP/proposal"
      - if: steps.propose.outputs.proposed == 'true'
        uses: actions/upload-artifact@v4
        with:
          name: proposal
          path: ${{ runner.temp }}/proposal
  # This one can write, so it takes nothing from the other but three texts, and runs none.
  pull-request:
    needs: propose
    if: needs.propose.outputs.proposed == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: proposal
          path: ${{ runner.temp }}/proposal
      - run: .github/pull-request.sh "$RUNNER_TEMP/proposal"
        env:
          GH_TOKEN: ${{ github.token }}
