"""The likely cause, when a run has learnt nothing."""

from nmt.store.folder import Validation
from nmt.training.module import TaskModule

FEW_STEPS = 500
FEW_PAIRS = 2000
HIGH_RATE = 0.02
NEAR = 1.0  # points of BLEU or of recall
FINE_TUNING_MARGIN = 1.25  # dropout sets in gradually, which alone raises a trained network's loss


def diagnose(module: TaskModule, first_loss: float | None, last_loss: float, best: Validation) -> str | None:
    data, steps, rate = module.data, module.budget.step, module.options.learning_rate
    too_fast = f"training.learning_rate, which is {rate:g}. Try a third of that"
    if first_loss and last_loss > first_loss * (FINE_TUNING_MARGIN if module.first_weights else 1):
        return f"The loss rose from {first_loss:.2f} to {last_loss:.2f}. The likely cause is {too_fast}."
    if best.score >= data.score_of_guessing + NEAR:
        return None
    pairs = data.prepared.size
    if rate > HIGH_RATE:
        cause = too_fast
    elif steps < FEW_STEPS:
        cause = f"the budget: {steps:,} steps are too few. Give more --minutes or --steps"
    elif "bleu" in data.metrics and data.prepared.valid.lengths("target").max() <= 4:
        cause = (
            "that BLEU counts runs of four words, and the validation targets are shorter. Judge by the loss"
        )
    elif pairs < FEW_PAIRS:
        cause = f"the corpus: {pairs:,} examples are too few. Add more, or fine-tune with --init-from"
    elif best.loss > 1.5 * last_loss:
        cause = "a validation set unlike the training set. Check its languages, and that its sides match"
    else:
        cause = "a corpus whose two sides do not match line by line. Compare the last lines of both"
    return f"The model scores no better than guessing. The likely cause is {cause}."
