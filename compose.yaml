# The CPU container. Settings come from .env: see .env.example and docs/containers.md.
# Never give it a GPU. These limits do not bound GPU memory; scripts/start-mps-v3.sh does.
name: code-context-mcp

services:
  code-context:
    build:
      context: .
      dockerfile: docker/Dockerfile
      target: cpu
    restart: unless-stopped
    init: true

    mem_limit: ${CODE_CONTEXT_MEMORY:-8g}
    memswap_limit: ${CODE_CONTEXT_MEMORY_WITH_SWAP:-${CODE_CONTEXT_MEMORY:-8g}}
    mem_reservation: ${CODE_CONTEXT_MEMORY_RESERVATION:-2g}
    cpus: ${CODE_CONTEXT_CPUS:-4}
    pids_limit: ${CODE_CONTEXT_PIDS:-256}
    shm_size: ${CODE_CONTEXT_SHARED_MEMORY:-256m}

    user: ${CODE_CONTEXT_UID:-1000}:${CODE_CONTEXT_GID:-1000}
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

    ports:
      - 127.0.0.1:${CODE_CONTEXT_PORT:-7438}:${CODE_CONTEXT_PORT:-7438}

    volumes:
      # Under its own path, so that clients use the paths they know.
      - type: bind
        source: ${CODE_CONTEXT_PROJECTS_ROOT:?set it to the absolute path of the folder that holds your projects}
        target: ${CODE_CONTEXT_PROJECTS_ROOT:?set it to the absolute path of the folder that holds your projects}
        read_only: true
        bind:
          create_host_path: false
      - data:/var/lib/code-context
    tmpfs:
      - /tmp:size=256m,mode=1777

    environment:
      # A published port arrives on the container's own interface.
      CODE_CONTEXT_HOST: 0.0.0.0
      # It also hides who connects, so without this or a token of yours, the container generates a token.
      CODE_CONTEXT_ALLOW_REMOTE: ${CODE_CONTEXT_ALLOW_REMOTE:-0}
      CODE_CONTEXT_PORT: ${CODE_CONTEXT_PORT:-7438}
      CODE_CONTEXT_DEVICE: ${CODE_CONTEXT_DEVICE:-cpu}
      # Passed on where they are set.
      CODE_CONTEXT_PROJECTS_ROOT:
      CODE_CONTEXT_TOKEN:
      CODE_CONTEXT_WATCH:
      CODE_CONTEXT_EMBEDDER:
      CODE_CONTEXT_MODEL:
      CODE_CONTEXT_DIMENSIONS:
      CODE_CONTEXT_EMBED_LEVEL:
      CODE_CONTEXT_EMBED_ON_BATTERY:
      CODE_CONTEXT_BATCH_TOKENS:
      CODE_CONTEXT_MODEL_IDLE_SECONDS:
      CODE_CONTEXT_EMBEDDING_URL:
      CODE_CONTEXT_EMBEDDING_KEY:
      CODE_CONTEXT_EMBEDDING_TIMEOUT:
      CODE_CONTEXT_ALLOW_UNBOUNDED:

    healthcheck:
      test: [CMD, python, /opt/code-context/health.py]
      interval: 30s
      timeout: 10s
      start_period: 30s

    logging:
      driver: local

volumes:
  data:
    name: code-context-data
