# The baseline without attention: the decoder sees one fixed vector for the whole sentence.
model:
  decoder: no-attention
training:
  minutes: 10
