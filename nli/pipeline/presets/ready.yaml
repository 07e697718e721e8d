# The recipe of the model that ships in the package: arcs on SNLI and MultiNLI
data:
  corpus: snli
  extra: [multinli]
augment:
  edits: 4000
  near_misses: 50000
teacher:
  model: cross-encoder/nli-MiniLM2-L6-H768
model:
  name: arcs
  hidden: 160
  dropout: 0.1
  blocks: 3
train:
  epochs: 5
  batch_size: 128
  optimizer: muon
  lr: 0.003
  weight_decay: 0.1
  decay: 0.8
  calibrate: true
