# RHD on top of a fine-tuned ModernBERT, on SNLI, for a GPU
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: spacy
model:
  encoder: answerdotai/ModernBERT-base
  hidden: 256
  dropout: 0.1
  window: 0
  word_dim: 256
  likeness: true
  pooling: mean
train:
  epochs: 2
  batch_size: 64
  lr: 0.0005
  encoder_lr: 0.00005
  warmup_steps: 1000
  decay: 0.9
  clip: 1.0
