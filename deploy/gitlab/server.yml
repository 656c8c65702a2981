# Tests behind the gate, with a server. Set INQUEST_SERVER and INQUEST_TOKEN as CI/CD variables.

# One pipeline for each push: the merge request's if there is one, as only that names its target.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - when: always

test:
  script:
    - curl -fsS "$INQUEST_SERVER/v1/clients/install.sh" | sh
    - ~/.local/bin/inquest-ci gate junit.xml --rerun auto -- pytest --junitxml=junit.xml
