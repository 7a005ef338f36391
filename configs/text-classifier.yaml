# The translation encoder with attention pooling, sized for some thousands of sentences.
task: classify
data:
  max_length: 1024
tokenizer:
  vocab_size: 8000
  algorithm: unigram
model:
  embedding_size: 128
  encoder_size: 64
  dropout: 0.5
  word_dropout: 0.3
training:
  steps: 1000
  weight_decay: 0.5
  dropout_warmup_epochs: 0
