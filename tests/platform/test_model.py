"""The default model, from its preparation to an answer by meaning. It is the same test on every system."""

import pytest

from tests.embedding.real_models import ANSWERS, SHOP, answers, vector_states
from tests.support import Daemon
from tests.systems import CAN_LINK


@pytest.mark.model
def test_the_model_answers(tmp_path, root, models):
    home = tmp_path / "Zoë Ł"
    home.mkdir()
    if CAN_LINK:
        (home / "models").symlink_to(models, target_is_directory=True)
    with Daemon(home, embedder="local") as daemon:
        project = daemon.add(root, SHOP)
        vector_states(daemon, project)
        assert answers(daemon, project) == ANSWERS
    assert "no faster engine could be prepared" not in (home / "daemon.log").read_text("utf-8")
