# Fine-tune ready, the model that ships in the package, on the pairs in data/user
data:
  corpus: folder
model:
  dropout: 0.1
train:
  start: ready
  epochs: 8
  encoder_lr: 0.00002
  warmup_steps: 10
  decay: 0.8
