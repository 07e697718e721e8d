# Compares the four models of the report that introduces CBiMPM.
# Run it after `nli preset cbimpm`, or after `nli preset snli-cpu` on a laptop.
title: "The CBiMPM report's Table 1, with the time of an epoch"
published: The report's best SNLI test accuracy during training, which flatters each model.
reference: CBiMPM
seeds: [0, 1, 2]
variants:
  CBiMPM: {model: {name: cbimpm}, published: 86.72}
  BiMPM: {model: {name: bimpm}, published: 86.49}
  ConvRNN-Skip: {model: {name: convrnn-skip}, published: 83.31}
  ConvRNN-Naive: {model: {name: convrnn-naive}, published: 79.03}
