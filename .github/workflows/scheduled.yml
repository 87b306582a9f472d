name: Scheduled

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  simulation:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        first-seed: [1, 25001, 50001, 75001]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - run: >-
          mvn -B -ntp -pl simulator -am test -Dtest=SimulationTest -Dsurefire.failIfNoSpecifiedTests=false
          -Drunnel.firstSeed=${{ matrix.first-seed }} -Drunnel.seeds=25000

  faults:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The upgrade tests build the last release from the history.
          fetch-depth: 0
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/install
      - name: The full fault runs, and what .ci/run leaves out
        env:
          RUNNEL_REQUIRE_CLUSTER: "true"
        run: |
          export KUBEBUILDER_ASSETS=${XDG_CACHE_HOME:-$HOME/.cache}/runnel/tools/bin
          RUNNEL_RELEASED=$(.ci/released)
          export RUNNEL_RELEASED
          mvn -B -ntp -pl e2e -am verify -Dtest=FaultRunTest,RetentionCrashTest,LostWebhooksTest,UpgradeTest -Dsurefire.failIfNoSpecifiedTests=false -Drunnel.faults=all
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: fault-run-logs
          path: |
            e2e/target/surefire-reports
            e2e/target/runs/*/*.log
