"""A hidden Markov model of which word translates which, learnt from sentence pairs alone."""
