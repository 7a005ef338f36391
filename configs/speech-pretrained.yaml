# An LSTM and attention pooling on the frozen states of wav2vec 2.0. It needs the audio extra.
task: classify
audio:
  features: pretrained
  network: facebook/wav2vec2-base-960h
  layers: [4, 6]  # later ones keep the words, and lose the voice
  segment_seconds: 0.5  # every stretch must tell the class, which suits emotion; raise it for rarer cues
  masking: 0.2
  feature_dropout: 0.5
model:
  embedding_size: 128
  encoder_cell: lstm
  encoder_size: 64
  dropout: 0.3
training:
  steps: 300
  batch_pieces: 3200  # frames, so 128 segments
  learning_rate: 0.001
  weight_decay: 2
  dropout_warmup_epochs: 0
  validate_every: 150  # a few dozen clips are too few to choose among many weights
