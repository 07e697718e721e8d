# Trains every architecture alike, for "The papers' models" in docs/results.md.
# Run it after `nli preset snli-cpu`.
title: Every model on the same data and training recipe
published: >-
  SNLI test accuracy, from Du, Zong and Su, the CBiMPM report (whose figures are the best seen on
  test during training), and Chen et al.
reference: Enhanced-RHD
seeds: [0]
variants:
  Enhanced-RHD: {seeds: [0, 1, 2], published: 87.5}
  Basic RHD: {model: {window: 0}, seeds: [0, 1, 2], published: 87.4}
  No-syntax control: {model: {heads: previous}, seeds: [0, 1, 2]}
  BiLSTM RHD: {model: {context: bilstm}, published: 87.4}
  Second pass: {model: {second_pass: true}}
  "A: whole triplets": {model: {window: 0, ablation: A}, published: 84.5}
  "B: inner-product alignment": {model: {window: 0, ablation: B}, published: 86.6}
  "C: no cross-comparison": {model: {window: 0, ablation: C}, published: 86.5}
  CBiMPM: {model: {name: cbimpm}, published: 86.72}
  BiMPM: {model: {name: bimpm}, published: 86.49}
  ConvRNN-Skip: {model: {name: convrnn-skip}, published: 83.31}
  ConvRNN-Naive: {model: {name: convrnn-naive}, published: 79.03}
  Decomposable attention: {model: {name: decomposable}, published: 86.3}
  ESIM: {model: {name: esim}, published: 88.0}
  Hypothesis only: {model: {name: hypothesis-only}}
