# SNLI with spaCy and a narrow model, for a laptop
data:
  corpus: snli
model:
  dropout: 0.2
train:
  epochs: 5
  batch_size: 64
  lr: 0.001
