# RNNsearch-50 at the sizes of Bahdanau, Cho and Bengio 2015, for a GPU. It has not been trained to the end.
# The corpus is WMT14: --train hf:wmt/wmt14:fr-en:train --valid hf:wmt/wmt14:fr-en:validation
data:
  source_lang: en
  target_lang: fr
  max_length: 70  # pieces, for the paper's 50 words
tokenizer:
  vocab_size: 30000  # pieces for both languages, where the paper has this many words for each
model:
  decoder: bahdanau
  embedding_size: 620
  encoder_size: 1000
  decoder_size: 1000
  attention_size: 1000
  maxout_size: 500
  tie_embeddings: false
  dropout: 0
training:
  steps: 288000
  batch_pieces: 2800  # about 80 sentences
  learning_rate: 0.0005
  warmup_steps: 2000
