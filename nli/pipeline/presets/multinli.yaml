# Enhanced-RHD on MultiNLI, with its paper's settings for the matched set, for a GPU
data:
  corpus: multinli
  holdout: 5000
parser:
  name: stanza
vectors:
  source: glove.840B
model:
  window: 3
  hidden: 1024
  word_dim: 300
  context_hidden: 1024
  dropout: 0.2
train:
  long_premises: whole
  batch_size: 24
  optimizer: adadelta
  lr: 0.1
  warmup_steps: 0
  decay: 0.0
  # The paper does not give the values below, so they are our own choice.
  epochs: 30
  patience: 5
  rho: 0.95
  eps: 1.0e-06
  clip: null
