#!/usr/bin/env bash
# Opens or updates the one refresh pull request from what `ocsnap propose` wrote
# into the folder given. The branch starts as an empty commit: a person accepts.
set -euo pipefail
branch=ocsnap/refresh
title=$(head -n 1 "$1/title.txt")
number=$(gh pr list --head "$branch" --state open --json number,isCrossRepository \
  --jq 'map(select(.isCrossRepository | not))[0].number // empty')
if [ -n "$number" ]; then
  # The branch may hold a reviewer's commits by now, so only the text changes.
  gh pr edit "$number" --title "$title" --body-file "$1/body.md"
else
  git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
    commit --quiet --allow-empty --message 'Propose a refresh of the opencode snapshot'
  git push --quiet --force origin "HEAD:refs/heads/$branch"
  gh pr create --head "$branch" --title "$title" --body-file "$1/body.md"
fi
