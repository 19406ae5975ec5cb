#!/usr/bin/env bash
# Opens or updates the one refresh pull request from what `ocsnap propose` wrote
# into the folder $1. $2 is the folder that holds spec/, if that is not the root.
# The branch is one commit with the gate's verdict: a person accepts.
set -euo pipefail
branch=ocsnap/refresh
bot='41898282+github-actions[bot]@users.noreply.github.com'
message='Propose a refresh of the opencode snapshot'
verdict=${2:-.}/spec/verdict.json
title=$(head -n 1 "$1/title.txt")
number=$(gh pr list --head "$branch" --state open --json number,isCrossRepository \
  --jq 'map(select(.isCrossRepository | not))[0].number // empty')

tip=$(git ls-remote origin "refs/heads/$branch" | cut -f 1)
if [ -n "$number" ] && [ -n "$tip" ]; then
  git fetch --quiet origin "refs/heads/$branch"
  if [ "$(git log -1 --format='%ce %s' FETCH_HEAD)" != "$bot $message" ]; then
    echo "Pull request $number has a reviewer's commit, so it stays as it is."
    exit 0
  fi
fi

# A refused recipe has no verdict.
if [ -f "$1/verdict.json" ]; then
  cat "$1/verdict.json" > "$verdict"
  git add --force "$verdict"
fi
git -c user.name='github-actions[bot]' -c user.email="$bot" commit --quiet --allow-empty --message "$message"
git push --quiet --force-with-lease="refs/heads/$branch:$tip" origin "HEAD:refs/heads/$branch"
if [ -n "$number" ]; then
  gh pr edit "$number" --title "$title" --body-file "$1/body.md"
else
  gh pr create --head "$branch" --title "$title" --body-file "$1/body.md"
fi
