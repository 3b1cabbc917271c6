"""Where the model runs. Importing torch takes seconds and hundreds of megabytes, so it is asked last."""

from importlib import metadata

from code_context.platform.resources import has_cuda_driver


def choose_device(wanted: str) -> str:
    if wanted != "auto":
        return wanted
    if metadata.version("torch").endswith("+cpu") or not has_cuda_driver():
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
