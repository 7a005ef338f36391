# A model for `nmt align MODEL`, in under 15 minutes. `nmt align --pairs CORPUS` needs no model at all.
alignment:
  hmm: true
training:
  minutes: 14
