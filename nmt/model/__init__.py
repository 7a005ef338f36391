"""The network, as plain PyTorch modules. Read attention.py, encoder.py, decoder.py and then network.py.

docs/model.md has each equation beside its name here.

Axes, throughout the package:

    B  sentences in a batch      E  embedding width      V  pieces in the vocabulary
    S  source positions          M  memory width         K  beam size
    T  target positions          H  state width          R  hypotheses being extended
    N  pieces without padding    A  attention width      G  gate width: 3 H in a GRU, 4 H in an LSTM
    F  width of features, whose S positions are the cells of an image's grid or the frames of a clip
    C  classes

A mask is True where there is a real piece, and False on padding.
"""

# The equations' constants are here, where the compiled kernels can read them without importing torch.
SHORTCUT = 0.3  # of a piece's own embedding joins h_j. It keeps h_j about piece j, which helps rare words.
FLOOR = 0.001  # a probability that the lexicon does not reach counts for nothing
GLANCE = 0.01  # of each attention weight is ignored by the lexicon, so that most positions cost no work
PHRASE_GLANCE = 0.04  # the same for counted phrases
CUES = 8  # that a position has from earlier attention
