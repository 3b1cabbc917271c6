"""gRPC servers whose .proto file is elsewhere. Those of a known rpc are found by `grpc_servers.py`."""

from code_context.frameworks.hooks.hook import Hook, Hooks

GRPC = Hooks(
    languages=("go", "python"),
    packages=("grpc", "grpcio"),
    hooks=(
        Hook(is_member=True, names=r"[A-Z]\w*", line=r"\(self, \w+, \w*(?:context|ctx)\w*\)"),
        Hook(names=r"[A-Z]\w*", line=r"^func \(.*\) \w+\(.*(?:context\.Context, \w+ \*\w*pb\w*\.|_\w+Server\))"),
    ),
)
