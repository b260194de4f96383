name: Loki verify
description: Checks a pull request with `loki verify`, and reports in the job's summary and annotations. Needs no agent.

inputs:
  base:
    description: The ref to compare with. By default, the branch that the pull request goes into.
    default: ${{ github.event.merge_group.base_sha }}
  expect-change:
    description: Tests, test files or settings that are meant to change, one pattern a line.
    default: ""
  allow-gaps:
    description: With `true`, VERIFIED WITH GAPS does not fail the step.
    default: "false"

outputs:
  headline:
    description: VERIFIED, VERIFIED WITH GAPS or NOT VERIFIED.
    value: ${{ steps.verify.outputs.headline }}
  receipt:
    description: The path of receipt.json. Its signature and its pages are beside it.
    value: ${{ steps.verify.outputs.receipt }}
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.verify.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Build Loki
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/build.mjs"
    - name: Set up the sandbox
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/sandbox.sh"
    - name: Verify
      id: verify
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_EXPECT_CHANGE: ${{ inputs.expect-change }}
        INPUT_ALLOW_GAPS: ${{ inputs.allow-gaps }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/verify.sh"
