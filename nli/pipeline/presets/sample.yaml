# The default: a small model on a generated corpus, in a few minutes on a CPU
data:
  corpus: sample
