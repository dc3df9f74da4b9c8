name: covlap
description: Measure coverage, judge the change by it, and publish the report.

inputs:
  options:
    description: Options and gates of covlap, such as --fail-under-patch 80 --fail-on-lost.
    default: ""
  configure:
    description: Arguments for the project's configure step.
    default: ""
  inputs:
    description: Existing coverage data. Without it, covlap builds and tests the project.
    default: ""
  archive:
    description: A release archive of covlap, as a path or an address. Without it, covlap is built.
    default: ""
  working-directory:
    description: The project's folder.
    default: "."
  name:
    description: The name of the artifact and of the baseline. Each job of a matrix needs its own.
    default: coverage-report

runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      env:
        COVLAP_STATE: ${{ runner.temp }}/covlap
        COVLAP_ARCHIVE: ${{ inputs.archive }}
        COVLAP_FOLDER: ${{ inputs.working-directory }}
        COVLAP_MAIN_BRANCH: ${{ github.event.repository.default_branch }}
        COVLAP_BEFORE: ${{ github.event.before }}
      run: |
        "$GITHUB_ACTION_PATH/integrations/covlap-ci" plan >>"$GITHUB_OUTPUT"

    # Restoring and saving are apart, since a cache step saves nothing after a failed gate.
    - id: tool
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/covlap/tool
        key: covlap-tool-${{ steps.plan.outputs.tool }}

    - shell: bash
      env:
        COVLAP_STATE: ${{ runner.temp }}/covlap
        COVLAP_ARCHIVE: ${{ inputs.archive }}
      run: |
        "$GITHUB_ACTION_PATH/integrations/covlap-ci" install
        echo "$COVLAP_STATE/tool" >>"$GITHUB_PATH"

    - if: steps.tool.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/covlap/tool
        key: covlap-tool-${{ steps.plan.outputs.tool }}

    - uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/covlap/${{ inputs.name }}.baselines
        key: covlap-baseline-${{ inputs.name }}-${{ steps.plan.outputs.base }}

    - id: run
      shell: bash
      env:
        COVLAP_STATE: ${{ runner.temp }}/covlap
        COVLAP_BASELINES: ${{ runner.temp }}/covlap/${{ inputs.name }}.baselines
        COVLAP_ARCHIVE: ${{ inputs.archive }}
        COVLAP_FOLDER: ${{ inputs.working-directory }}
        COVLAP_MAIN_BRANCH: ${{ github.event.repository.default_branch }}
        COVLAP_BEFORE: ${{ github.event.before }}
        COVLAP_OPTIONS: ${{ inputs.options }}
        COVLAP_CONFIGURE: ${{ inputs.configure }}
        COVLAP_INPUTS: ${{ inputs.inputs }}
      run: |
        "$GITHUB_ACTION_PATH/integrations/covlap-ci" run

    - if: always() && steps.run.outputs.kept == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/covlap/${{ inputs.name }}.baselines
        key: covlap-baseline-${{ inputs.name }}-${{ github.sha }}

    - if: always() && steps.run.outputs.report != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.run.outputs.report }}
