"""Import OpenVINO from here and nowhere else: left to itself, it reports each use to its makers."""

import sys

# With its telemetry package hidden, it falls back on a stub.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402
import openvino.opset14 as op  # noqa: E402

__all__ = ["op", "openvino"]
