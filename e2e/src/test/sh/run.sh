#!/bin/sh
# Stands in for GitHub's runner: it comes online with its configuration, and ends once it is no
# longer registered. RunnerService is the other end.
set -eu
ask() { wget -q -O - --post-data "$2" "$RUNNER_SERVICE/$1"; }

id=$(ask connect "$ACTIONS_RUNNER_INPUT_JITCONFIG")
trap 'ask disconnect "$id"; exit 143' TERM
echo "Listening for jobs"
while [ "$(ask registered "$id")" = true ]; do sleep 0.5; done
