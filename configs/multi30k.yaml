# The best recipe measured for some 30,000 pairs, in 40 minutes on two cores. The manual has its scores.
tokenizer:
  algorithm: unigram
  vocab_size: 10000
  sampling: 0.05
model:
  encoder_layers: 2
  dropout: 0.2
  word_dropout: 0.1
training:
  minutes: 40
  consistency: 0.25
  dropout_warmup_epochs: 8  # these are quick, because each pair has only one pass
  weight_decay: 0.15
