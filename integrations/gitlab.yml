# A coverage job for GitLab's `include:`. docs/ci.md has an example.
spec:
  inputs:
    archive:
      description: A release archive of covlap, as a path or an address.
      default: ""
    repository:
      description: Without an archive, the address of covlap's repository, from which it is built.
      default: ""
    ref:
      description: The tag or branch of that repository.
      default: v1.1.0
    options:
      description: Options and gates of covlap, such as --fail-under-patch 80 --fail-on-lost.
      default: ""
    configure:
      description: Arguments for the project's configure step.
      default: ""
    inputs:
      description: Existing coverage data. Without it, covlap builds and tests the project.
      default: ""
    working-directory:
      description: The project's folder.
      default: "."
    name:
      description: The name of the job and of its baseline.
      default: coverage
    stage:
      default: test
---
"$[[ inputs.name ]]":
  stage: $[[ inputs.stage ]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        COVLAP_BASELINE_POLICY: pull-push
  variables:
    GIT_DEPTH: "0"
    COVLAP_BASELINE_POLICY: pull
    COVLAP_ARCHIVE:
      value: $[[ inputs.archive ]]
      expand: false
    COVLAP_REPOSITORY:
      value: $[[ inputs.repository ]]
      expand: false
    COVLAP_REF:
      value: $[[ inputs.ref ]]
      expand: false
    COVLAP_OPTIONS:
      value: $[[ inputs.options ]]
      expand: false
    COVLAP_CONFIGURE:
      value: $[[ inputs.configure ]]
      expand: false
    COVLAP_INPUTS:
      value: $[[ inputs.inputs ]]
      expand: false
    COVLAP_FOLDER:
      value: $[[ inputs.working-directory ]]
      expand: false
  # An include brings no files, so this fetches the script that does the rest.
  script:
    - |
      fetched=$(mktemp -d)
      case $COVLAP_ARCHIVE in
      "") git clone -q --depth 1 --branch "$COVLAP_REF" -- "${COVLAP_REPOSITORY:?give the input archive or repository}" "$fetched/covlap" ;;
      https://*) curl -fsSL "$COVLAP_ARCHIVE" | tar -xzf - -C "$fetched" ;;
      *) tar -xzf "$COVLAP_ARCHIVE" -C "$fetched" ;;
      esac
      COVLAP_ARCHIVE='' "$fetched"/covlap*/*/covlap-ci run
  coverage: '/^lines +[\d,]+ +[\d,]+ +(\d+\.\d+)%/'
  cache:
    - key: covlap-tool
      paths: [.covlap-ci/tool/]
      when: always
    # Without `unprotect`, merge requests would not see what a protected branch has kept.
    - key: covlap-baseline-$CI_JOB_NAME_SLUG
      paths: [.covlap-ci/baselines/]
      policy: $COVLAP_BASELINE_POLICY
      unprotect: true
      when: always
  artifacts:
    when: always
    paths:
      - $[[ inputs.working-directory ]]/coverage-report/
      - .covlap-ci/summary.md
    reports:
      coverage_report:
        coverage_format: cobertura
        path: .covlap-ci/cobertura/*.xml
