# SNLI with arcs, tree edits, near misses and a teacher, for a laptop
data:
  corpus: snli
augment:
  edits: 4000
  near_misses: 20000
teacher:
  model: cross-encoder/nli-MiniLM2-L6-H768
model:
  name: arcs
train:
  epochs: 5
  batch_size: 128
  lr: 0.002
