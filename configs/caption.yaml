# Show, Attend and Tell (Xu et al. 2015), sized for 6,000 images on two cores. It needs the vision extra.
task: caption
data:
  target_lang: en
tokenizer:
  vocab_size: 3000
model:
  dropout: 0.3
  word_dropout: 0.1
  context_gate: true
search:
  length_penalty: 0.7
  no_repeats: 2
training:
  steps: 3000
  batch_pieces: 3200  # an image counts as 49, so this is 65 captions
  learning_rate: 0.002
  weight_decay: 0.1
  dropout_warmup_epochs: 0
  validation_beam: 5  # greedy BLEU jumps about, and would choose badly
  coverage_penalty: 0.1
