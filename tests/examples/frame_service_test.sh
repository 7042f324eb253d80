#!/usr/bin/env bash
# Usage: frame_service_test.sh PROGRAM
# Of 40 frames, the 6th is corrupt, the 11th is held and let go, and the 24th is held for good.
set -euo pipefail

frames() {
  for frame in {1..40}; do
    case $frame in
      6) echo "6 1 #!x" ;;
      11 | 24) echo "hold $frame 1 -2" ;;
      *) echo "$frame 1 -2" ;;
    esac
    ((frame != 13)) || echo go
  done
}

replies() {
  for frame in {1..40}; do
    case $frame in
      6) echo "error: '#!x' is no number" ;;
      24) echo "error: group 'frame 24' timed out after 2.0 s: it was waiting for event 'go', which had not been set" ;;
      *) echo "ok $frame $((frame + 1)) $((frame - 1))" ;;
    esac
  done
}

for variant in serial spawn spin sleep; do
  frames | WEFT_RUNTIME=$variant "$1" 2>&1 | sed -E 's/ \([^)]*frame_service.cpp:[0-9]+\)//g' | diff <(replies) -
done
