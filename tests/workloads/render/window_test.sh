#!/usr/bin/env bash
# Usage: window_test.sh WEFT
# Plays a scene on a screen of its own, and holds a paused frame against the file of that frame.
set -euo pipefail
weft=$1
command -v Xvfb xdotool >/dev/null || exit 77
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
unset DISPLAY WAYLAND_DISPLAY SDL_VIDEODRIVER
export XDG_RUNTIME_DIR=$scratch
pixels=$((96 * 64))

fail() {
  echo "$*" >&2
  exit 1
}

eventually() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.05
  done
  fail "this never held: $*"
}

title_is() { [[ $(xdotool search --name '^balls' getwindowname 2>/dev/null) =~ $1 ]]; }
screen_is_file() {
  cmp -s <(tail -c $((4 * pixels)) Xvfb_screen0 | od -An -v -tu1 -w4 | awk '{ print $3, $2, $1 }') \
    <(tail -c $((3 * pixels)) frame_*.ppm | od -An -v -tu1 -w3 | awk '{ print $1, $2, $3 }')
}

status=0
"$weft" render balls --window 2>refusal || status=$?
if [[ $status != 2 ]] || ! grep -q "needs a display" refusal; then fail "with no display: status $status, $(<refusal)"; fi

Xvfb -displayfd 3 -nolisten tcp -nocursor -screen 0 96x64x24 -fbdir . 3>display 2>/dev/null &
eventually test -s display
DISPLAY=:$(<display)
export DISPLAY
"$weft" render balls -s 96x64 --window &
player=$!
eventually title_is '^balls: [1-9][0-9]* frames a second$'
xdotool search --name '^balls' windowfocus --sync key space
eventually title_is '^balls: paused at frame ([1-9][0-9]*)$'
frame=${BASH_REMATCH[1]}
"$weft" render balls -s 96x64 --frames "$frame:$((frame + 1))" -o frame.ppm >/dev/null
eventually screen_is_file
xdotool key space
eventually title_is 'frames a second$'
xdotool key Escape
wait $player || fail "Escape gave status $?"
