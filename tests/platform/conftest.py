from tests.workspace.conftest import trust

__all__ = ["trust"]
