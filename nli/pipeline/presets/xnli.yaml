# Train on MultiNLI and test on XNLI's official translations, as the RHD paper does
data:
  corpus: multinli
  holdout: 5000
xnli:
  languages: [en, fr, es, de, el, bg, ru, tr, ar, vi, th, zh, hi, sw, ur]
  translator: official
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
  batch_size: 28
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
