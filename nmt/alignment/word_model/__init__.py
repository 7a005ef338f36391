"""The word model: an HMM that learns from parallel text alone which words translate which.

    units, tokens, blocks           text as flat arrays of numbers
    vocabulary, spelling, lexicon   how probable a word is as the translation of another
    jumps, forward_backward         word order, and the probability of each link
    hmm, hmm_file                   the model, and its file
    training_text, link_counts      what is learnt from, and what is counted
    hmm_training, bulk_links        the two ways in: `train_hmm` and `link_pairs`
    pair_evidence                   whether a pair is a translation at all

In this folder, S and T count the units of a pair's source and target.
"""
