# The gate with no server: each branch keeps its own data folder in the cache.

# One pipeline for each push: the merge request's if there is one, as only that names its target.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - when: always

test:
  # Of two jobs that start from one cache, only the later's results would be kept.
  resource_group: inquest-$CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG
  # GitLab keeps protected branches' caches apart, so only those who may push there can write the default one's.
  cache:
    key: inquest-$CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG
    paths: [.inquest]
    when: always
  # Other branches cannot read it either, so a new one starts from this artifact. A private project
  # on GitLab Free must set ARTIFACT_TOKEN to a token with read_api, as a job's own is not enough there.
  artifacts:
    paths: [history.csv]
    when: always
    expire_in: 1 day # GitLab keeps the newest successful pipeline's for longer
  before_script:
    - curl -fsSL -o /usr/local/bin/inquest https://github.com/OWNER/inquest/releases/latest/download/inquest-linux-amd64 && chmod +x /usr/local/bin/inquest
  script:
    - |
      if [ ! -d .inquest ]; then
        inquest policy --default-branch "$CI_DEFAULT_BRANCH"
        credential=job_token=$CI_JOB_TOKEN
        [ -z "${ARTIFACT_TOKEN:-}" ] || credential=private_token=$ARTIFACT_TOKEN
        if curl --fail --silent --show-error --location --get --output seed.csv \
          --data-urlencode "job=$CI_JOB_NAME" --data-urlencode "$credential" \
          "$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw/history.csv"; then
          inquest import seed.csv
        fi
      fi
    - inquest gate junit.xml --rerun auto -- pytest --junitxml=junit.xml
  after_script:
    - if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ]; then inquest export --for-gate --out history.csv; fi
