import pytest

from nmt.training.supervisor import Supervisor


@pytest.fixture
def at_step(monkeypatch):
    """Do something once, as the given update begins."""
    actions, original = {}, Supervisor.on_train_batch_start

    def hook(self, trainer, module, *rest):
        original(self, trainer, module, *rest)
        actions.pop(trainer.global_step + 1, lambda module: None)(module)

    monkeypatch.setattr(Supervisor, "on_train_batch_start", hook)
    return actions.__setitem__
