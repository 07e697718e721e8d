# Decomposable attention on SNLI with the settings of Parikh et al.
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: glove.840B
model:
  name: decomposable
  hidden: 200
  dropout: 0.2
train:
  long_premises: whole
  batch_size: 4
  optimizer: adagrad
  lr: 0.05
  warmup_steps: 0
  decay: 0.0
  clip: null
  # These two values are our own choice.
  epochs: 30
  patience: 5
