# ConvRNN-Naive on SNLI, with the settings of the report that introduces CBiMPM
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: glove.840B
model:
  name: convrnn-naive
  hidden: 100
  dropout: 0.1
train:
  long_premises: whole
  batch_size: 64
  optimizer: adam
  lr: 0.0007
  warmup_steps: 0
  decay: 0.0
  clip: null
  epochs: 10
