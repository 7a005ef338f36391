# The 3-D ACRNN (Chen, He, Yang and Zhang 2018), sized for two cores. It needs the audio extra.
task: classify
audio:
  features: log-mel
  segment_seconds: 3
  bands: 40
  channels: [16, 32]  # the paper: [128, 256, 256, 256, 256, 256]
  band_shift: 1
  gain_db: 6
  masking: 0.2
model:
  embedding_size: 96  # the paper: 768
  encoder_cell: lstm
  encoder_size: 48  # the paper: 128
  dense_size: 64
  dropout: 0.3
training:
  steps: 500
  batch_pieces: 4800  # frames, so 16 segments
  learning_rate: 0.002
  dropout_warmup_epochs: 0
  validate_every: 250  # a few dozen clips are too few to choose among many weights
