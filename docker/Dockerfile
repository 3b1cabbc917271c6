# Two images from one file. `cpu` is the default target; `gpu` is built on NVIDIA's PyTorch image.
# A base is Debian or Ubuntu with Python 3.11 or later.
ARG BASE=python:3.12-slim-bookworm

FROM ${BASE} AS base


FROM base AS cpu-packages
# PyPI's torch brings gigabytes of CUDA libraries, on arm64 too.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/code-context/venv/bin:$PATH
WORKDIR /source
COPY pyproject.toml docker/requirements.py ./
RUN python3 -m venv /opt/code-context/venv \
    && python requirements.py --only torch > torch.txt \
    && python requirements.py --without torch > others.txt \
    && pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" --requirement torch.txt \
    && pip install --no-cache-dir --requirement torch.txt --requirement others.txt \
    && python -c "import torch; assert torch.version.cuda is None, 'TORCH_INDEX gave a CUDA build'" \
    && torch=$(python -c "import torch; print(torch.__path__[0])") \
    && rm -rf "$torch/include" "$torch/test" \
    && find "$torch/bin" -type f ! -name torch_shm_manager -delete
COPY README.md LICENSE ./
COPY code_context code_context
RUN pip install --no-cache-dir --no-deps . && pip uninstall --yes pip


FROM base AS gpu-packages
# The base pins hundreds of packages for its own use. Of those, only torch has to stay as it is.
ENV PATH=/opt/code-context/venv/bin:$PATH PIP_CONSTRAINT=/source/keep.txt
WORKDIR /source
COPY pyproject.toml docker/requirements.py ./
RUN python3 -m venv --system-site-packages --without-pip /opt/code-context/venv \
    && python -c "from importlib.metadata import version; print('torch==' + version('torch'))" > keep.txt \
    && python requirements.py --without torch openvino > others.txt \
    && python -m pip install --no-cache-dir --requirement others.txt \
    && python -c "import sys, torch; assert not torch.__file__.startswith(sys.prefix), 'pip replaced torch'"
COPY README.md LICENSE ./
COPY code_context code_context
RUN PIP_CONSTRAINT='' python -m pip install --no-cache-dir --no-deps .


FROM base AS runtime
# Debian keeps only the newest version of a package, so a pinned one would soon stop building.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory /opt/code-context \
    && install --directory --mode=1777 /var/lib/code-context
# A new volume takes that folder's mode, so it suits any uid. Such a uid has no passwd entry, hence HOME and USER.
ENV HOME=/var/lib/code-context \
    USER=code-context \
    CODE_CONTEXT_HOME=/var/lib/code-context/data \
    HF_HOME=/var/lib/code-context/models
# A first index sorts in temporary files, and /tmp is small.
ENV SQLITE_TMPDIR=/var/lib/code-context
# `docker compose exec` skips the entrypoint. What it runs starts no daemon and sees no GPU.
ENV CODE_CONTEXT_AUTOSTART=0 \
    CODE_CONTEXT_DEVICE=cpu \
    CUDA_VISIBLE_DEVICES=""
# These libraries would each start a thread per core of the host, and threads count as PIDs.
# The daemon sizes its own parsers and model streams by the CPU quota.
ENV OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 \
    MKL_NUM_THREADS=1 \
    RAYON_NUM_THREADS=1 \
    TOKIO_WORKER_THREADS=4
ENV PATH=/opt/code-context/venv/bin:$PATH
COPY --chmod=644 docker/entrypoint.py docker/gate.py docker/health.py /opt/code-context/
USER 1000:1000
WORKDIR /
EXPOSE 7438


FROM runtime AS gpu
COPY --from=gpu-packages /opt/code-context/venv /opt/code-context/venv
ENTRYPOINT ["python", "/opt/code-context/entrypoint.py", "gpu"]
CMD ["code-context-mcp"]


FROM runtime AS cpu
# Keeps the GPU out where NVIDIA's runtime is Docker's default.
ENV NVIDIA_VISIBLE_DEVICES=void
COPY --from=cpu-packages /opt/code-context/venv /opt/code-context/venv
ENTRYPOINT ["python", "/opt/code-context/entrypoint.py", "cpu"]
CMD ["code-context-mcp"]
