# The arcs model on SNLI, with generated pairs and a teacher model, for a laptop
data:
  corpus: snli
parser:
  name: spacy
vectors:
  source: spacy
augment:
  edits: 4000
  near_misses: 40000
teacher:
  model: cross-encoder/nli-MiniLM2-L6-H768
model:
  name: arcs
  hidden: 160
  dropout: 0.1
  blocks: 3
train:
  epochs: 6
  batch_size: 128
  optimizer: muon
  lr: 0.003
  weight_decay: 0.1
  decay: 0.8
