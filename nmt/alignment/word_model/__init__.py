"""The word model: an HMM that learns from parallel text alone which words translate which.

    units, blocks                     cutting text, and holding it as flat arrays of numbers
    vocabulary, pair_table, lexicon   how probable a word is as the translation of another
    hmm, hmm_file                     word order and the probability of each link; the stored model
    training_text, hmm_training       learning it: `train_hmm`
    bulk_links                        using it: `link_pairs`
    pair_evidence                     whether a pair is a translation at all, and in which order

In this folder, S and T count the units of a pair's source and target.
"""
