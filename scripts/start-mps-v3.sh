#!/usr/bin/env bash
# Start the GPU container, and let its daemon run only once the GPU memory cap is proven. See docs/containers.md.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/mps-common.sh

readonly NAMESPACE=embedding
readonly CPU_PROJECT=code-context-mcp
readonly CONNECT_SECONDS=120 START_SECONDS=120

changed_host=false

compose() {
  docker compose --project-name "$CONTAINER" --env-file .env.mps --file compose.mps.yaml "$@"
}

setting() {
  sed -n "s/^ *CODE_CONTEXT_$1: //p" <<<"$config" | tr -d "\"'"
}

# Compose reads .env.mps, so the file has one syntax and is never run as shell code.
read_settings() {
  [[ -f .env.mps ]] || fail "there is no .env.mps. Copy .env.mps.example to it and set CODE_CONTEXT_PROJECTS_ROOT."
  CODE_CONTEXT_UID=$(id -u)
  CODE_CONTEXT_GID=$(id -g)
  # The namespace's folder replaces this pipe folder once MPS has named it.
  export CODE_CONTEXT_UID CODE_CONTEXT_GID CODE_CONTEXT_MPS_PIPE=$STATE/pipe
  config=$(compose config) || fail "Compose cannot read .env.mps."
  hard=$(setting GPU_HARD_LIMIT_MIB)
  soft=$(setting GPU_SOFT_LIMIT_MIB)
  [[ $(setting PROJECTS_ROOT) == /* ]] || fail "CODE_CONTEXT_PROJECTS_ROOT must be an absolute path, without ~."
  [[ $hard =~ ^[1-9][0-9]{0,6}$ ]] || fail "CODE_CONTEXT_GPU_HARD_LIMIT_MIB must be a number of MiB, such as 4096."
  if [[ ! $soft =~ ^(0|[1-9][0-9]{0,6})$ ]] || ((soft > hard)); then
    fail "CODE_CONTEXT_GPU_SOFT_LIMIT_MIB must be a number of MiB from 0 to the hard limit, $hard."
  fi
}

check_programs() {
  local program
  for program in docker nvidia-smi nvidia-cuda-mps-control sudo flock; do
    command -v "$program" >/dev/null || fail "$program is not installed."
  done
}

check_host() {
  local summary major minor cgroups cpu_container
  summary=$(nvidia-smi) || fail "nvidia-smi cannot reach the driver: $summary"
  [[ $summary =~ CUDA\ (UMD\ )?Version:\ *([0-9]+)\.([0-9]+) ]] || fail "nvidia-smi shows no CUDA version."
  major=${BASH_REMATCH[2]} minor=${BASH_REMATCH[3]}
  ((major > 13 || (major == 13 && minor >= 4))) ||
    fail "the driver has CUDA $major.$minor. A GPU memory cap needs CUDA 13.4 (driver r615) or later."

  cgroups=$(docker info --format '{{.CgroupVersion}}') || fail "the Docker engine does not answer."
  [[ $cgroups == 2 ]] || fail "this host uses cgroup v$cgroups. A GPU memory cap needs cgroup v2."

  cpu_container=$(docker ps --quiet --filter "label=com.docker.compose.project=$CPU_PROJECT")
  [[ -z $cpu_container ]] ||
    fail "the CPU container is running, with the same address and data. Stop it first: docker compose down"
}

# Docker, MPS and nvidia-smi may number GPUs differently, so all three get the UUID.
choose_gpu() {
  local found
  found=$(nvidia-smi --query-gpu=uuid,mig.mode.current --format=csv,noheader -i "$(setting GPU)") ||
    fail "CODE_CONTEXT_GPU names no GPU: $found"
  [[ $found != *$'\n'* ]] || fail "CODE_CONTEXT_GPU must name one GPU."
  [[ $found != *Enabled ]] || fail "this GPU is in MIG mode, where its memory cannot be capped."
  export CODE_CONTEXT_GPU=${found%%,*}
}

start_mps() {
  mkdir -m 700 "$STATE/pipe"
  mkdir -p "$STATE/log"
  mps -d -p 3 || fail "the MPS v3 daemon did not start. Its logs are in $STATE/log."
  mps server create "$SERVER" --allowed-devices="$CODE_CONTEXT_GPU" || fail "MPS could not create a server."
  mps namespace create "$NAMESPACE" --server="$SERVER" || fail "MPS could not create a namespace."
  CODE_CONTEXT_MPS_PIPE=$(mps namespace get "$NAMESPACE" "$SERVER" pipe-directory) ||
    fail "MPS did not name the namespace's pipe folder."
  [[ -d $CODE_CONTEXT_MPS_PIPE ]] || fail "MPS named a pipe folder that does not exist: $CODE_CONTEXT_MPS_PIPE"
}

# The gate logs this once the entrypoint's own checks have passed.
at_gate() {
  [[ $(docker logs "$CONTAINER" 2>&1) == *"waiting for its memory cap"* ]]
}

healthy() {
  docker exec "$CONTAINER" python /opt/code-context/health.py &>/dev/null
}

# A container that exits is restarted, so a restart is a failure too.
await() {
  local condition=$1 deadline=$((SECONDS + START_SECONDS))
  until "$condition"; do
    if ((SECONDS > deadline)) ||
      [[ $(docker inspect --format '{{.State.Status}} {{.RestartCount}}' "$CONTAINER") != "running 0" ]]; then
      docker logs --tail 20 "$CONTAINER" >&2 || true
      return 1
    fi
    sleep 0.3
  done
}

# Only a limit on the container's own cgroup is the total that CUDA reports inside it.
cap_container() {
  local identity id pid membership cgroup limits
  identity=$(docker inspect --format '{{.Id}} {{.State.Pid}}' "$CONTAINER") || fail "Docker has lost the container."
  read -r id pid <<<"$identity"
  membership=$(cat "/proc/$pid/cgroup") || fail "the container has no process on this machine."
  cgroup=/sys/fs/cgroup$(sed -n 's/^0:://p' <<<"$membership")
  # A limit on any other cgroup would cap the user's own work.
  [[ $cgroup == *"$id"* ]] || fail "$cgroup is not the container's own cgroup. Docker must run on this machine."

  set_limits "$CODE_CONTEXT_GPU" "$soft" "$hard" "$cgroup" || fail "nvidia-smi could not set the memory limits."
  ((soft == 0)) || echo "$CODE_CONTEXT_GPU $hard $cgroup" >"$RESERVATION"
  limits=$(nvidia-smi memory-limits --get -n "$cgroup" -i "$CODE_CONTEXT_GPU") ||
    fail "nvidia-smi could not read the memory limits back."
  [[ $limits =~ hard\ limit\ *:\ *$hard\ MiB ]] || fail "the hard limit of $hard MiB did not take hold: $limits"
}

# With a wrong pipe folder CUDA runs without MPS and says nothing, so MPS itself has to list the container.
is_mps_client() {
  local clients
  clients=$(mps client list --server="$SERVER" --format=csv,noheader) && [[ $clients == *",$NAMESPACE,"* ]]
}

# docker/gate.py is the other side of this exchange.
open_gate() {
  local proof replies requests reply
  coproc docker exec --interactive "$CONTAINER" python /opt/code-context/gate.py "$hard" 9>&-
  proof=$!
  # Bash closes a coprocess's own descriptors as soon as it ends.
  exec {replies}<&"${COPROC[0]}" {requests}>&"${COPROC[1]}"
  if ! read -r -t "$CONNECT_SECONDS" -u "$replies" reply || [[ $reply != connected ]]; then
    fail "the container could not connect to CUDA."
  fi
  is_mps_client || fail "the container uses CUDA without being a client of its MPS server and namespace."
  echo confirmed >&"$requests"
  wait "$proof" || fail "the cap could not be proven from inside the container."
}

on_failure() {
  trap '' INT TERM HUP
  if $changed_host; then
    if tear_down >&2; then
      echo "Everything that this start set up has been removed." >&2
    else
      echo "Not everything could be removed. Run: bash scripts/stop-mps-v3.sh" >&2
    fi
  fi
  echo "The CPU container needs no GPU: copy .env.example to .env, fill it in, and run: docker compose up -d --build" >&2
}

trap on_failure EXIT
trap 'exit 1' INT TERM HUP PIPE

# Up to the build nothing is changed, so a mistake leaves a running container alone.
refuse_root
check_programs
take_lock
read_settings
check_host
choose_gpu
compose build || fail "the image could not be built."
sudo -v || fail "setting a GPU memory limit needs sudo."

changed_host=true
tear_down || fail "the previous start could not be undone."
start_mps
compose up --detach || fail "the container could not be started."
await at_gate || fail "the container did not reach its gate."
cap_container
open_gate
await healthy || fail "the daemon did not start."

trap - EXIT
echo "Serving http://127.0.0.1:$(setting PORT)/mcp with GPU memory capped at $hard MiB."
