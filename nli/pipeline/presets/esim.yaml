# ESIM on SNLI with the settings of Chen et al., except that word vectors are frozen
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: glove.840B
model:
  name: esim
  hidden: 300
  dropout: 0.5
train:
  long_premises: whole
  batch_size: 32
  optimizer: adam
  lr: 0.0004
  warmup_steps: 0
  decay: 0.0
  clip: null
  # These two values are our own choice.
  epochs: 30
  patience: 5
