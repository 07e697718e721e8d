# A small Enhanced-RHD on MultiNLI, with spaCy's parser, for a laptop
data:
  corpus: multinli
  holdout: 1500
parser:
  name: spacy
vectors:
  source: spacy
model:
  window: 3
  dropout: 0.2
train:
  long_premises: whole
  epochs: 4
  batch_size: 64
  lr: 0.001
