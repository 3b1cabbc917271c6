# The GPU container: the CPU container's limits, mounts and address, plus one GPU behind a gate.
# Start it with scripts/start-mps-v3.sh. Started any other way, it waits at the gate for good.
name: code-context-mcp-gpu

services:
  code-context:
    extends:
      file: compose.yaml
      service: code-context
    container_name: code-context-mcp-gpu
    build:
      target: gpu
      args:
        BASE: ${CODE_CONTEXT_GPU_IMAGE:-nvcr.io/nvidia/pytorch:26.09-py3}

    gpus:
      - driver: nvidia
        device_ids: ["${CODE_CONTEXT_GPU:-0}"]

    # An MPS v3 client needs its namespace's pipe folder and the server's uid, but not the host's IPC namespace.
    volumes:
      - type: bind
        source: ${CODE_CONTEXT_MPS_PIPE:?start this container with scripts/start-mps-v3.sh}
        target: ${CODE_CONTEXT_MPS_PIPE:?start this container with scripts/start-mps-v3.sh}
        bind:
          create_host_path: false

    environment:
      CUDA_MPS_PIPE_DIRECTORY: ${CODE_CONTEXT_MPS_PIPE:-}
      # The entrypoint makes this `cuda`, for the daemon alone, once the gate is open.
      CODE_CONTEXT_DEVICE: cpu
      CODE_CONTEXT_GPU_MEMORY_FRACTION: ${CODE_CONTEXT_GPU_MEMORY_FRACTION:-0.9}
      # The start script reads these from `docker compose config`.
      CODE_CONTEXT_GPU: ${CODE_CONTEXT_GPU:-0}
      CODE_CONTEXT_GPU_HARD_LIMIT_MIB: ${CODE_CONTEXT_GPU_HARD_LIMIT_MIB:-4096}
      CODE_CONTEXT_GPU_SOFT_LIMIT_MIB: ${CODE_CONTEXT_GPU_SOFT_LIMIT_MIB:-0}

# The CPU container's volume, so that indexes and notes survive a change of container.
volumes:
  data:
    name: code-context-data
