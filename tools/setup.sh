# shellcheck shell=bash
# What tools/run, tools/test, tools/lint and .ci/run share. They source it.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
deps=$root/.deps

# Each is PACKAGE, or PACKAGE:COMMAND where that command will do, wherever it came from.
program_packages=(g++:g++ cmake:cmake ninja-build:ninja libtbb-dev libspdlog-dev libcli11-dev nlohmann-json3-dev
  libpng-dev libicu-dev libssl-dev)
test_packages=(libgtest-dev libgmock-dev spin:spin libopenmpi-dev openmpi-bin libsdl2-dev jq:jq xvfb:Xvfb xdotool:xdotool)
lint_packages=(clang-format-22:clang-format-22 clang-tidy-22:clang-tidy-22 libomp-22-dev shellcheck:shellcheck)

say() { printf 'weft: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 2
}

has_command() { command -v "$1" >/dev/null; }

has_package() {
  if [[ $1 == *:* ]]; then
    has_command "${1#*:}"
  else
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
  fi
}

is_configured() { [[ -f $build/build.ninja || -f $build/Makefile ]]; }

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120)
  if [[ $(id -u) != 0 ]]; then
    has_command sudo || return 1
    apt=(sudo "${apt[@]}")
  fi
  say "installing with apt-get: $*"
  # One broken source fails the update, and need not fail the installation.
  "${apt[@]}" update -qq || true
  "${apt[@]}" install -y --no-install-recommends "$@"
}

install_packages() {
  local entry missing=()
  for entry in "$@"; do
    has_package "$entry" || missing+=("${entry%%:*}")
  done
  ((${#missing[@]})) || return 0
  if has_command apt-get; then
    apt_install "${missing[@]}" || die "cannot install packages; as root, run: apt-get install ${missing[*]}"
  else
    say "there is no apt-get, so make sure of this system's equivalents of: ${missing[*]}"
  fi
}

conda_install() {
  has_command micromamba || return 1
  local verb=create
  [[ ! -d $deps/conda-meta ]] || verb=install
  say "installing $1 from conda-forge into $deps"
  micromamba "$verb" -y -p "$deps" --override-channels -c conda-forge "$1"
}

distribution_offers() { [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [0-9] ]]; }

# A release that has no Highway 1.0 gets conda-forge's. Failing that, CMake says what to do.
install_highway() {
  if ! has_command apt-get || has_package libhwy-dev || [[ -d $deps/include/hwy ]]; then return; fi
  if [[ $(LC_ALL=C apt-cache policy libhwy-dev 2>/dev/null) =~ Candidate:\ [1-9] ]]; then
    install_packages libhwy-dev
  else
    conda_install libhwy || true
  fi
}

# Failing to get these costs nothing but them.
install_optional() {
  if ! has_command ispc && [[ ! -x $deps/bin/ispc ]]; then
    { distribution_offers ispc && apt_install ispc; } || conda_install ispc ||
      say "ISPC can be had neither from the distribution nor through micromamba; Highway stands in"
  fi
  if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]] && ! has_package libsdl2-dev; then
    { distribution_offers libsdl2-dev && apt_install libsdl2-dev; } || say "SDL2 cannot be had, so there is no render --window"
  fi
  if [[ ! -d $deps/include/taskflow ]]; then
    conda_install taskflow || say "Taskflow cannot be had through micromamba; it is left out of the references"
  fi
}

# install_for program|tests|lint: each needs what those before it need.
install_for() {
  local packages=("${program_packages[@]}")
  [[ $1 == program ]] || packages+=("${test_packages[@]}")
  [[ $1 != lint ]] || packages+=("${lint_packages[@]}")
  install_packages "${packages[@]}"
  install_highway
  # Only before the first configuration, so that a machine with no network does not try again on every run.
  is_configured || install_optional
}

# configure [CMAKE OPTIONS]: an existing build keeps its other settings.
configure() {
  local how=(--preset release)
  ! is_configured || how=(-B "$build")
  cmake -S "$root" "${how[@]}" "$@" ||
    die "configuring failed; if CUDA is the cause, run in $root: cmake --preset release -DWEFT_CUDA=OFF"
}

compile() { cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"; }

# prepare FUNCTION: calls it with the checkout to itself, leaving the caller's standard input and output untouched.
prepare() {
  (
    flock 9
    "$1" 9<&-
  ) 9<"$root" </dev/null >&2
}
