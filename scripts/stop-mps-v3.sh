#!/usr/bin/env bash
# Undo start-mps-v3.sh: the GPU reservation, the container and its MPS daemon. Indexes and notes are kept.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/mps-common.sh

refuse_root
take_lock
tear_down || fail "something could not be stopped. Mend the cause shown above and run this again."
echo "The GPU container and its MPS daemon are stopped."
