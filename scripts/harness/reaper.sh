#!/bin/sh
# Waits for a line or the end of its input, then stops the servers under a scratch folder and removes it.
# The input is a pipe from the folder's owner, so this happens even when the owner is killed.
set -u
scratch=${1:?}
read -r _
for pid_file in "$scratch"/*/data/postmaster.pid; do
  [ -f "$pid_file" ] || continue
  kill -QUIT "$(head -n 1 "$pid_file")" 2>/dev/null || continue
  tries=200
  while [ -f "$pid_file" ] && [ $((tries -= 1)) -gt 0 ]; do sleep 0.05; done
done
rm -rf "$scratch"
