# Copy to .github/workflows/assay.yml. YOUR-ORG/assay is your copy of this repository; pin it to a commit.
name: assay
on: [push, pull_request]
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Build or install your agent here.
      - uses: YOUR-ORG/assay@main
        continue-on-error: true # The merge decides.
        with:
          target: agent.yaml
          baseline: assay-baseline.yaml
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: assay-out
          if-no-files-found: error
          overwrite: true

  gate:
    needs: shard
    if: always() # A skipped job would count as a passed one.
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: YOUR-ORG/assay@main
        with:
          merge: shards
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: assay-report
          path: assay-out
          overwrite: true
