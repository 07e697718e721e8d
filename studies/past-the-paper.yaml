# Compares Enhanced-RHD with our extensions of it, for "The papers' models" in docs/results.md.
# Run it after `nli preset snli-cpu`.
title: The paper's future directions, and the best accuracy for the cost
reference: Enhanced-RHD
seeds: [0]
variants:
  Enhanced-RHD: {seeds: [0, 1, 2]}
  Tree context: {model: {context: tree}, seeds: [0, 1, 2]}
  Best static: {preset: snli-best-cpu, seeds: [0, 1]}
  MiniLM committee: {preset: snli-encoder-cpu}
  MiniLM RHD:
    preset: snli-encoder-cpu
    model: {members: 1, context: window, window: 0, ablation: null, rounds: 0, composition: false, inner_dropout: 0}
  MiniLM cross-encoder: {preset: snli-encoder-cpu, model: {name: cross-encoder}}
