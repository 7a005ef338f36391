# Show and Tell (Vinyals et al. 2015): configs/caption.yaml, with a decoder that sees only the grid's average.
task: caption
data:
  target_lang: en
tokenizer:
  vocab_size: 3000
model:
  decoder: no-attention
  dropout: 0.3
  word_dropout: 0.1
search:
  length_penalty: 0.7
  no_repeats: 2
training:
  steps: 3000
  batch_pieces: 3200
  learning_rate: 0.002
  weight_decay: 0.1
  dropout_warmup_epochs: 0
  validation_beam: 5  # greedy BLEU jumps about, and would choose badly
