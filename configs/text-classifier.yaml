# The translation encoder with attention pooling, sized for some thousands of sentences.
task: classify
data:
  max_length: 1024
tokenizer:
  vocab_size: 8000
model:
  embedding_size: 128
  encoder_size: 64
  dropout: 0.5
  word_dropout: 0.3
training:
  steps: 1500
  learning_rate: 0.003
  dropout_warmup_epochs: 0
