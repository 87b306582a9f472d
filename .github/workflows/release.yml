name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - name: The tag names the version
        run: |
          grep -qxF "version: ${GITHUB_REF_NAME#v}" deploy/helm/runnel/Chart.yaml
      - name: Push the image and the chart
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          deploy/publish "ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
      - name: Publish the archive, the SBOM and the checksums
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes target/release/*
