name: Inquest gate
description: >-
  Run the tests, and fail the job only if a failure is real. It reads INQUEST_SERVER, INQUEST_TOKEN and
  INQUEST_PROJECT from the environment. With no inputs it only installs the program.

inputs:
  reports:
    description: Where the reports are, one to a line. Each is a file, a folder, a glob, or - for the command's standard output.
  command:
    description: The test command. Quotes group words, and no shell runs it.
  env:
    description: The matrix cell, such as linux-py3.12.
  flags:
    description: Any other flags of the gate, such as --rerun auto.

runs:
  using: composite
  steps:
    # Inputs go by the environment. Written into the script, they would be run as code.
    - shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action.sh"
      env:
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_FLAGS: ${{ inputs.flags }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
