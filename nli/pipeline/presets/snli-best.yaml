# The ensemble of snli-best-cpu, but wider and trained for longer, for a GPU
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: glove.840B
model:
  hidden: 256
  dropout: 0.2
  word_dim: 256
  context: convolution
  ablation: C
  likeness: true
  rounds: 2
  composition: true
  inner_dropout: 0.1
  pooling: mean
  members: 4
train:
  epochs: 10
  batch_size: 128
  lr: 0.001
  weight_decay: 0.1
