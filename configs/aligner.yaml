# A model for `nmt align`: a word HMM, then the network, in under 15 minutes on two cores.
# Train one for each direction. docs/alignment.md has the figures.
tokenizer:
  vocab_size: 8000
training:
  minutes: 14
alignment:
  hmm: true
