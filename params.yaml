# Every setting of the pipeline, with one section for each part. Edit a value here, or override it
# with `dvc exp run -S section.key=value`. `nli preset NAME` writes a named set of values.
# A pair is a premise and a hypothesis, usually with a label.
download:
  # A folder of archives that you have downloaded, to use instead of the network.
  folder: null
  # How many more times to try a download that fails.
  retries: 3
  # Other addresses to download from, such as {snli: {url: ...}}.
  sources: {}
data:
  # The corpus to train on: snli, multinli, folder (your own files), or sample (a small generated
  # corpus for trying the pipeline).
  corpus: sample
  # With `corpus: folder`, the folder with your train.* file and any dev.* and test.* files.
  # It must exist for every corpus, because DVC tracks it.
  folder: data/user
  # With `corpus: folder`, what your files call these columns, or the columns' numbers if the files
  # have no header. With null, the usual names are recognised.
  columns:
    premise: null
    hypothesis: null
    label: null
    pair_id: null
    genre: null
  # With `corpus: folder` and numbers as labels, the list of names for 0, 1 and so on. The value
  # huggingface stands for [entailment, neutral, contradiction].
  labels: null
  # What the label names of a file or a Hugging Face model mean, such as {Follows: entailment}.
  label_map: {}
  # With `corpus: folder`, the character encoding of your text files.
  encoding: utf-8
  # More data to train on: a list of snli, multinli, files or folders.
  extra: []
  # Train on a random sample of this many of the corpus's pairs. With null, all are used.
  limit: null
  # Hold out this many training pairs, and choose the best epoch on them instead of on dev.
  holdout: null
  # The random seed for all sampling, and for the generated corpus.
  seed: 0
challenge:
  # Further test sets to evaluate on: any of snli_hard, breaking_nli, hans, paws and med.
  sets: []
  # A folder with their files. With null, they are downloaded.
  folder: null
xnli:
  # Also evaluate on the XNLI test set in these languages, such as [en, de, zh].
  languages: []
  # The Hugging Face model, by name or folder, that translates them into English. The value
  # official uses the translations that are published with XNLI.
  translator: facebook/m2m100_418M
  # The width of the translator's beam search.
  beams: 1
  # A folder with XNLI's dev.* and test.* files. With null, they are downloaded.
  folder: null
  # Use a random sample of this many pairs, the same ones in every language.
  limit: null
parser:
  # The dependency parser: builtin (the small one in the package), spacy or stanza.
  name: builtin
  # The number of parser processes. With null there is one for each core, as memory allows.
  workers: null
augment:
  # An edit is a generated pair: a training sentence and a copy that a rule has changed, for
  # example by swapping its subject and object. This is how many of each kind to generate.
  edits: 0
  # A near miss is a generated pair of similar texts, which `teacher.model` labels. This is how
  # many of each kind to generate.
  near_misses: 0
teacher:
  # An NLI model whose label probabilities the new model learns to match (knowledge distillation):
  # a name on the Hugging Face hub, a model folder, or ready (the one that ships with the package).
  model: null
vectors:
  # The static word vectors: builtin (those in the package), spacy, glove.840B, or a file in
  # GloVe's text format.
  source: builtin
# docs/models.md describes the models. RHD compares the (relation, head, dependent) triplets of the
# two texts' dependency trees, and "the paper" is the one that introduced it. A comment that starts
# with the names of models is about a setting that only those models have.
model:
  # The architecture: rhd, arcs, convrnn-naive, convrnn-skip, bimpm or cbimpm, or one of the
  # baselines decomposable, esim, hypothesis-only and cross-encoder.
  name: rhd
  # The size of the hidden layers. For a bidirectional LSTM, it is the size of one direction.
  hidden: 128
  # The dropout rate on the word vectors and in the final classifier.
  dropout: 0.0
  # RHD and cross-encoder: a pretrained Hugging Face encoder such as BERT, by name or folder, to
  # use instead of static word vectors.
  encoder: null
  # Whether the encoder's weights stay fixed during training.
  encoder_frozen: false
  # RHD: whether the encoder reads the premise and the hypothesis together or apart.
  encoder_reads: together
  # RHD: how many words on each side of a word are its context (the paper's L). The paper calls
  # the model basic RHD with 0, and Enhanced-RHD otherwise.
  window: 2
  # RHD: the size that word vectors are projected to (the paper's Eq. 1).
  word_dim: 128
  # RHD: the hidden size of the network that scores each context word (the paper's R).
  context_hidden: 64
  # RHD: the size of the embeddings of dependency relations.
  relation_dim: 20
  # RHD: how a word gets its context: window or tree (attention over its neighbours in the text or
  # in the dependency tree), bilstm, or convolution.
  context: window
  # RHD and arcs: where each word's head comes from. With parse it is the parser's. With previous
  # it is the word before, which is a control for how much syntax helps.
  heads: parse
  # RHD: one of the simplified models A, B and C of the paper's Table 5.
  ablation: null
  # RHD: whether to compare a second time, with the premise and the hypothesis swapped.
  second_pass: false
  # RHD: whether to add two features for each two words that are compared: whether they are the
  # same word, and the cosine of their vectors.
  likeness: false
  # RHD: the rounds of attention between the two texts' words, before triplets are compared.
  rounds: 0
  # RHD: whether to apply a convolution to the compared triplets before pooling them.
  composition: false
  # RHD: the dropout rate inside the layers of `rounds`, `composition` and `context: convolution`.
  inner_dropout: 0.0
  # RHD: the pooling that is used together with max pooling: sum or mean.
  pooling: sum
  # RHD: the size of an ensemble whose members train on the same batches and average their logits.
  members: 1
  # arcs: the number of blocks. Each aligns the two texts' words, and then passes messages along
  # the arcs of the dependency trees.
  blocks: 2
  # ConvRNN and CBiMPM: the number of filters in the convolution.
  filters: 50
  # BiMPM and CBiMPM: the number of perspectives (weighted cosines) in each matching strategy.
  perspectives: 20
train:
  # A model to fine-tune: ready (the one that ships with the package), a model folder, or a name on
  # the Hugging Face hub. It brings its own architecture, so `model.dropout` is the only model
  # setting that applies. With null, the model is trained from scratch.
  start: null
  # A model to fine-tune also brings the parser and the word vectors that it was trained with. With
  # true, it is adapted to those of `parser.name` and `vectors.source` instead.
  new_inputs: false
  # How the trained model reads a premise that is much longer than those it was trained on:
  # evidence (only the few sentences that bear on the hypothesis) or whole.
  long_premises: evidence
  # The random seed for the initial weights, the order of the pairs, and dropout.
  seed: 0
  # The maximum number of epochs.
  epochs: 10
  # Stop early after this many epochs with no improvement on dev.
  patience: null
  # The number of pairs in each optimizer step.
  batch_size: 32
  # adam, muon, adadelta or adagrad. Adagrad's accumulators start at 0.1.
  optimizer: adam
  # The peak learning rate.
  lr: 0.0003
  # The peak learning rate for a pretrained encoder's weights.
  encoder_lr: 0.0001
  # Decoupled weight decay, as in AdamW, for adam and muon. For the others it is an L2 penalty.
  weight_decay: 0.0
  # The decay rate of Adadelta's running averages.
  rho: 0.95
  # The optimizer's epsilon.
  eps: 1e-08
  # The number of steps over which the learning rate rises linearly to its peak.
  warmup_steps: 200
  # The final fraction of all steps, over which the learning rate falls linearly to 0.
  decay: 0.5
  # The maximum norm of the gradient, or null for no clipping.
  clip: 5.0
  # Whether to calibrate the probabilities on dev by temperature scaling. It changes no label.
  calibrate: false
  # A limit on memory: about how many (premise word, hypothesis word) combinations one forward pass
  # may hold. A larger batch is split up, and its gradients are accumulated.
  budget: 20000
  # The number of local GPUs, or of CPU processes, that each batch is divided among.
  devices: 1
  # Whether to train in mixed precision with bfloat16. With null, it is on for GPUs that have it.
  bf16: null
  # Whether to use torch.compile and CUDA graphs. With null, it is on for GPUs with bfloat16.
  compile: null
  # The number of seconds between checkpoints, from which an interrupted run resumes.
  checkpoint_seconds: 60.0
evaluate:
  # How many training pairs to score, for comparing the accuracy on train with that on dev and test.
  train_sample: 2000
