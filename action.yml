name: dhelix-e2e
description: Replays a coding agent's recordings and audits it, with no model and no key
inputs:
  command:
    description: How to start dhelix-e2e
    default: npx --no dhelix-e2e
  replay:
    description: Whether to replay
    default: "true"
  replay-args:
    description: Flags for `run --mode replay`. With a dhelix-e2e.yaml it needs none.
    default: ""
  audit:
    description: Whether to audit
    default: "true"
  audit-args:
    description: Flags for `audit`, such as `--baseline audit-baseline.json`
    default: ""
  working-directory:
    description: Where the commands run
    default: .
  install-sandbox:
    description: Whether to install bubblewrap on a Linux runner that lacks it, and let it make namespaces
    default: "true"
  artifact:
    description: The name of the artifact that holds the reports and evidence. Empty for none.
    default: dhelix-e2e
outputs:
  reports:
    description: The folder that holds replay/ and audit/
    value: ${{ steps.test.outputs.reports }}
runs:
  using: composite
  steps:
    - name: Install the sandbox
      if: inputs.install-sandbox == 'true' && runner.os == 'Linux'
      shell: bash
      run: |
        has() { command -v "$1" > /dev/null; }
        # What cannot be done here is left to dhelix-e2e, which refuses what needs a sandbox and says how to get one.
        if [ "$(id -u)" = 0 ]; then
          as_root() { "$@"; }
        elif has sudo && sudo -n true; then
          as_root() { sudo -n "$@"; }
        else
          exit 0
        fi
        if ! has bwrap; then
          if has apt-get; then
            as_root apt-get update
            as_root apt-get install -y bubblewrap
          elif has dnf; then
            as_root dnf install -y bubblewrap
          fi
        fi
        # Ubuntu 24.04 keeps ordinary users from making user namespaces. A container cannot change that.
        limit=kernel.apparmor_restrict_unprivileged_userns
        if [ "$(id -u)" != 0 ] && has sysctl && [ "$(sysctl -e -n "$limit")" = 1 ]; then
          as_root sysctl -w "$limit=0" || true
        fi
    - name: Replay and audit
      id: test
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        E2E_COMMAND: ${{ inputs.command }}
        E2E_REPLAY: ${{ inputs.replay }}
        E2E_REPLAY_ARGS: ${{ inputs.replay-args }}
        E2E_AUDIT: ${{ inputs.audit }}
        E2E_AUDIT_ARGS: ${{ inputs.audit-args }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/dhelix-e2e-XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        failed=0
        ran=0

        part() {
          local out="$reports/$1" arguments="${2//$'\n'/ }" code=0 pause run
          ran=1
          # The output quotes the agent and its model, and must not be read as workflow commands.
          pause=$(node -p 'crypto.randomUUID()')
          echo "::stop-commands::$pause"
          eval "$E2E_COMMAND $arguments --out \"\$out\"" || code=$?
          echo "::$pause::"
          if [ "$code" != 0 ]; then failed=1; fi
          if [ ! -f "$out/report.json" ]; then
            echo "::error title=dhelix-e2e::The $1 did not start (exit $code). The log says why."
            failed=1
            return
          fi
          if [ "$1" = audit ]; then
            # Unlike the run's own reports, these know what the baseline lists.
            cat "$out/audit.md" >> "$GITHUB_STEP_SUMMARY"
            cat "$out/annotations.txt"
          else
            cat "$out/report.md" >> "$GITHUB_STEP_SUMMARY"
            run=$(node -p 'require(process.argv[1]).runId' "$out/report.json")
            eval "$E2E_COMMAND report $run --format github"
          fi
        }

        if [ "$E2E_REPLAY" = true ]; then part replay "run --mode replay $E2E_REPLAY_ARGS"; fi
        if [ "$E2E_AUDIT" = true ]; then part audit "audit $E2E_AUDIT_ARGS"; fi
        if [ "$ran" = 0 ]; then
          echo "::error title=dhelix-e2e::Neither replay nor audit is \"true\", so nothing was tested."
          failed=1
        fi
        exit "$failed"
    - uses: actions/upload-artifact@v4
      if: ${{ !cancelled() && inputs.artifact != '' && steps.test.outputs.reports != '' }}
      with:
        name: ${{ inputs.artifact }}
        # A workspace's dotfiles are evidence too. Git's objects are compressed, so secrets in them were not replaced.
        include-hidden-files: true
        path: |
          ${{ steps.test.outputs.reports }}
          !${{ steps.test.outputs.reports }}/**/.git/**
