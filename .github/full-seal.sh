#!/usr/bin/env bash
# Carries out the action's input full-seal, given as the argument.
set -euo pipefail
case $1 in
  true) echo OCSNAP_SEAL=namespace >> "$GITHUB_ENV" ;;
  # The setting is the whole machine's, and only GitHub's own runners end with the job.
  auto) [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] || exit 0 ;;
  false) exit 0 ;;
  *) echo "full-seal must be true, false or auto" >&2; exit 2 ;;
esac
restriction=kernel.apparmor_restrict_unprivileged_userns
if [ "$(sysctl -n "$restriction" 2>/dev/null)" = 1 ]; then
  sudo sysctl -w "$restriction=0"
fi
