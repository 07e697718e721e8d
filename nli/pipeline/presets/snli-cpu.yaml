# A small Enhanced-RHD on SNLI, with spaCy's parser, for a laptop
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: spacy
model:
  dropout: 0.2
train:
  long_premises: whole
  epochs: 5
  batch_size: 64
  lr: 0.001
