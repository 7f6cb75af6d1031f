# Copy into .gitlab-ci.yml. The image holds assay, git and your agent; see the Dockerfile.
default:
  image:
    name: registry.example.com/my-agent-assay
    entrypoint: [""]

assay-shard:
  parallel: 3
  script:
    # A shard that has a report has done its part. The merge decides.
    - >-
      assay run --target agent.yaml --baseline assay-baseline.yaml
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "shards/$CI_NODE_INDEX"
      || test -f "shards/$CI_NODE_INDEX/report.json"
  artifacts:
    when: always
    paths: [shards]

assay-gate:
  needs: [assay-shard]
  script:
    - assay merge shards/* --out assay-out
  artifacts:
    when: always
    paths: [assay-out]
    reports:
      junit: assay-out/junit.xml
