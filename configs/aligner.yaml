# A model for `nmt align`: a word HMM, then the network, in under 15 minutes.
# Train one for each direction. docs/alignment.md has the figures.
alignment:
  hmm: true
training:
  minutes: 14
