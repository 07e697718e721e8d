# Repeats the RHD paper's main comparison on SNLI, and adds a control that uses no parse.
# Run it after `nli preset snli`, or after `nli preset snli-cpu` on a laptop.
title: "Enhanced-RHD's Table 1: context, syntax and decomposable attention"
published: SNLI test accuracy in Table 1 of Du, Zong and Su.
reference: Enhanced-RHD
seeds: [0, 1, 2]
variants:
  Enhanced-RHD: {published: 87.5}
  Basic RHD: {model: {window: 0}, published: 87.4}
  BiLSTM RHD: {model: {context: bilstm}, published: 87.4}
  No-syntax control: {model: {heads: previous}}
  Decomposable attention: {model: {name: decomposable}, published: 86.3}
