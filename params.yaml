# Every setting of the pipeline. `nli preset NAME` rewrites the values.
download:
  folder: null            # a folder of downloaded archives, used instead of the network
  retries: 3              # further attempts after a failed download
  sources: {}             # other addresses, such as {snli: {url: ...}}
data:
  corpus: sample          # sample (generated), snli, multinli, or folder
  folder: data/user       # for folder: holds train.*, and any dev.* and test.*. It must exist.
  columns:                # for folder: your names for these, or their numbers if there is no header
    premise: null
    hypothesis: null
    label: null
    pair_id: null
    genre: null
  labels: null            # for folder: the names of 0, 1 and so on, or huggingface
  label_map: {}           # what a file's or a hub model's own labels mean, as {Follows: entailment}
  encoding: utf-8         # for folder: of its text files
  extra: []               # more to train on: snli, multinli, files or folders
  limit: null             # train on a seeded sample of this many of the corpus's pairs
  holdout: null           # choose the epoch on this many training pairs, instead of on dev
  seed: 0                 # of all samples, and of the generated corpus
challenge:
  sets: []                # also evaluate on any of snli_hard, breaking_nli, hans, paws and med
  folder: null            # holds their files; null downloads them
xnli:
  # Also evaluate on XNLI in these languages, such as [en, de, zh].
  languages: []
  translator: facebook/m2m100_418M  # a Hugging Face model's name or folder, or official
  beams: 1                # width of the translator's search
  folder: null            # holds dev.* and test.*; null downloads them
  limit: null             # a seeded sample of this many pairs, the same in every language
parser:
  name: spacy             # spacy or stanza
  workers: null           # processes; null is one for each core, as memory allows
augment:
  edits: 0                # pairs of each kind to make from the trees of training sentences
  near_misses: 0          # pairs of each kind for the teacher to label
teacher:
  # A Hugging Face NLI classifier, or its folder, whose answers training learns from.
  model: null
vectors:
  source: spacy           # spacy, glove.840B, or a file in GloVe's text format
model:
  name: rhd               # rhd, arcs, convrnn-naive, convrnn-skip, bimpm, cbimpm, or a baseline
  hidden: 128             # the hidden width; in an LSTM, of one direction
  dropout: 0.0            # on the word vectors and in the classifier
  # RHD and cross-encoder: a Hugging Face encoder's name or folder, in place of static vectors.
  encoder: null
  encoder_frozen: false   # keep its weights as they are
  encoder_reads: together # RHD: the two passages together, or apart
  window: 2               # RHD: the paper's L, so context is 2L+1 words; 0 gives basic RHD
  word_dim: 128           # RHD: width of words after Eq. 1
  context_hidden: 64      # RHD: width of R
  relation_dim: 20        # RHD: width of relations
  context: window         # RHD: window, tree, bilstm or convolution
  heads: parse            # RHD and arcs: parse, or previous for the control with no syntax
  ablation: null          # RHD: A, B or C of the paper's Table 5
  second_pass: false      # RHD: compare again with the passages swapped
  likeness: false         # RHD: tell it which words are the same, and their vectors' cosine
  rounds: 0               # RHD: rounds of word alignment before the triplets are compared
  composition: false      # RHD: a convolution over the triplets before pooling
  inner_dropout: 0.0      # RHD: in those convolutions and rounds
  pooling: sum            # RHD: sum or mean, beside the maximum
  members: 1              # RHD: models that train side by side and answer together
  blocks: 2               # arcs: rounds of alignment, each followed by messages along the arcs
  filters: 50             # ConvRNN and CBiMPM: filters in the convolution
  perspectives: 20        # BiMPM and CBiMPM: perspectives in each strategy
train:
  # A model to fine-tune: ready, a folder, or one on the hub. Of model.*, only dropout then applies.
  start: null
  seed: 0                 # of weights, batch order and dropout
  epochs: 10              # the most to run
  patience: null          # stop after this many epochs with no gain on dev
  batch_size: 32          # pairs in an update
  optimizer: adam         # adam, muon, adadelta, or adagrad, whose sums start at 0.1
  lr: 0.0003              # peak learning rate
  encoder_lr: 0.0001      # the same for an encoder's weights
  weight_decay: 0.0       # as in AdamW with adam and muon, and otherwise an L2 penalty
  rho: 0.95               # Adadelta's decay
  eps: 1e-08              # the optimiser's epsilon
  warmup_steps: 200       # steps over which the rate rises
  decay: 0.5              # last share of the steps, over which it falls to 0
  clip: 5.0               # largest gradient norm, or null
  calibrate: false        # scale the probabilities to fit dev, which changes no answer
  budget: 20000           # triplet pairs in memory at once; a larger batch goes in pieces
  devices: 1              # local GPUs, or CPU processes, that share each batch
  bf16: null              # bfloat16 autocast; null is on for GPUs that have it
  compile: null           # torch.compile and CUDA graphs; null is on for those GPUs
  checkpoint_seconds: 60.0  # the most work that a kill can lose
evaluate:
  train_sample: 2000      # training pairs to score
