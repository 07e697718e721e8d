# An ensemble of four RHD models on SNLI, one on top of MiniLM, for a laptop
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: spacy
model:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  dropout: 0.1
  context: convolution
  ablation: C
  likeness: true
  rounds: 2
  composition: true
  inner_dropout: 0.1
  pooling: mean
  members: 4
train:
  epochs: 3
  batch_size: 64
  lr: 0.001
  encoder_lr: 0.0001
  warmup_steps: 300
  decay: 0.9
  clip: 1.0
