# Bahdanau, Cho and Bengio's own decoder, sized for ten minutes on two cores.
# No word links guide it and it has no lexicon, so its attention shows what attention learns alone.
model:
  decoder: bahdanau
training:
  minutes: 10
