# The default: a generated corpus and a narrow model, in a few minutes on a CPU
data:
  corpus: sample
