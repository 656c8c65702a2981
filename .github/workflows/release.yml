# On a tag such as v1.2.3: publish the binaries, push an image, and deploy it by its digest.
#
# The image needs the variable IMAGE (HOST/OWNER/NAME), and for any registry but GitHub's the
# secrets REGISTRY_USER and REGISTRY_PASSWORD. The deploy needs the secret RENDER_DEPLOY_HOOKS:
# each service's hook, separated by spaces.
name: release

on:
  push:
    tags: ["v*"]

permissions: {}
concurrency: release

jobs:
  binaries:
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      # With GitHub's CI=true, a test that needs PostgreSQL, Temporal or MongoDB would fail rather than skip.
      - run: CI=false make test dist
      - run: gh release create "$GITHUB_REF_NAME" bin/dist/* --generate-notes
        env: {GH_TOKEN: "${{ github.token }}"}

  image:
    needs: binaries
    if: vars.IMAGE != ''
    runs-on: ubuntu-latest
    permissions: {contents: read, packages: write}
    outputs:
      digest: ${{ steps.push.outputs.digest }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: docker login "${IMAGE%%/*}" --username "$USERNAME" --password-stdin <<< "$PASSWORD"
        env:
          IMAGE: ${{ vars.IMAGE }}
          USERNAME: ${{ secrets.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
      - id: push
        uses: docker/build-push-action@v7
        with:
          context: .
          file: deploy/Dockerfile
          push: true
          tags: ${{ vars.IMAGE }}:${{ github.ref_name }}

  deploy:
    needs: image
    runs-on: ubuntu-latest
    environment: production
    steps:
      - run: |
          read -ra hooks <<< "${HOOKS:?set the secret RENDER_DEPLOY_HOOKS}"
          for hook in "${hooks[@]}"; do
            curl --fail --silent --show-error --get --data-urlencode "imgURL=$IMAGE" "$hook"
          done
        env:
          HOOKS: ${{ secrets.RENDER_DEPLOY_HOOKS }}
          IMAGE: ${{ vars.IMAGE }}@${{ needs.image.outputs.digest }}
