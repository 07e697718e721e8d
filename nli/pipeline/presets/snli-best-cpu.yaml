# An ensemble of RHD models with static word vectors, on SNLI, for a laptop
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: spacy
model:
  dropout: 0.2
  context: convolution
  ablation: C
  likeness: true
  rounds: 2
  composition: true
  inner_dropout: 0.1
  pooling: mean
  members: 4
train:
  epochs: 5
  batch_size: 128
  lr: 0.002
  weight_decay: 0.1
