# Bahdanau, Cho and Bengio's own decoder, sized for ten minutes on two cores.
model:
  decoder: bahdanau
training:
  minutes: 10
