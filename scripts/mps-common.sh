# shellcheck shell=bash
# What start-mps-v3.sh and stop-mps-v3.sh share: names, the lock, and undoing a start.

# The Compose project and its container, as compose.mps.yaml names them.
readonly CONTAINER=code-context-mcp-gpu
readonly SERVER=code_context
readonly STATE=$HOME/.local/state/code-context-mps
# Present while a soft limit is reserved: "GPU HARD_LIMIT CGROUP".
readonly RESERVATION=$STATE/reservation

fail() {
  echo "Error: $*" >&2
  exit 1
}

# The MPS daemon must belong to the container's uid, and the state is under that user's home.
refuse_root() {
  [[ $(id -u) != 0 ]] || fail "run this as yourself, not as root. It calls sudo for the one step that needs it."
}

take_lock() {
  mkdir -p "$STATE"
  exec 9>"$STATE/lock"
  flock --nonblock 9 || fail "another start or stop is running. Wait for it to end."
}

# A daemon of our own, in its own folder, so that no other MPS user of this machine is touched.
# It would hold the lock for life if it inherited it.
mps() {
  CUDA_MPS_PROTOCOL_VERSION=3 CUDA_MPS_PIPE_DIRECTORY=$STATE/pipe CUDA_MPS_LOG_DIRECTORY=$STATE/log \
    nvidia-cuda-mps-control "$@" 9>&-
}

set_limits() {
  local gpu=$1 soft=$2 hard=$3 cgroup=$4
  sudo nvidia-smi memory-limits --set -n "$cgroup" --soft-limit "$soft" --hard-limit "$hard" -i "$gpu"
}

# Removing a cgroup leaves its soft limit reserved in the cgroups above it.
# The hard limit stays, since the model may still be running.
release_reservation() {
  local gpu hard cgroup
  [[ -f $RESERVATION ]] || return 0
  read -r gpu hard cgroup <"$RESERVATION"
  set_limits "$gpu" 0 "$hard" "$cgroup" ||
    echo "Warning: the soft limit of $cgroup was not released. It may stay reserved until the next boot." >&2
  rm "$RESERVATION"
}

stop_mps() {
  [[ -d $STATE/pipe ]] || return 0
  # After a reboot the folder is there and the daemon is not.
  if mps server list &>/dev/null; then
    # A start that failed early has no server to delete.
    mps server delete "$SERVER" --force &>/dev/null || true
    mps -q || return 1
  fi
  rm -rf "$STATE/pipe"
}

# Each step is tried even if one before it fails. The data volume stays.
tear_down() {
  local status=0
  release_reservation || status=1
  docker compose --project-name "$CONTAINER" down || status=1
  stop_mps || status=1
  return "$status"
}
