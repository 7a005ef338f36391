import pytest
import torch

from nmt.backends.cpu.backward.optimizer import ThreadedAdamW


@pytest.mark.parametrize(("threads", "norm"), [(1, 1.0), (3, 1.0), (2, 1e9)])
def test_it_updates_as_torch_clips_and_updates(threads, norm):
    torch.manual_seed(0)
    ours = [torch.randn(shape, requires_grad=True) for shape in [(70, 131), (5,), (1,), (4,)]]
    theirs = [weight.detach().clone().requires_grad_() for weight in ours]

    def groups(weights):
        return [{"params": weights[:1], "weight_decay": 0.3}, {"params": weights[1:], "weight_decay": 0.0}]

    threaded = ThreadedAdamW(groups(ours), 0.1, (0.9, 0.98), True, threads)
    plain = torch.optim.AdamW(groups(theirs), 0.1, (0.9, 0.98), fused=True)
    threaded.clip_norm = norm
    for scale in 1, 1e-3, 10:
        for one, other in zip(ours[:-1], theirs, strict=False):  # the last gets no gradient
            one.grad = scale * torch.randn_like(one)
            other.grad = one.grad.clone()
        torch.nn.utils.clip_grad_norm_(theirs, norm)
        threaded.step()
        plain.step()
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(threaded.state_dict()["state"], plain.state_dict()["state"])
