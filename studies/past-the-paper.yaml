# The study behind "Past the paper" in docs/results.md. Run it after `nli preset snli-cpu`.
title: The paper's future directions, and the best accuracy for the cost
reference: Enhanced-RHD
seeds: [0]
variants:
  Enhanced-RHD: {seeds: [0, 1, 2]}
  Tree context: {model: {context: tree}, seeds: [0, 1, 2]}
  Best static: {preset: snli-best-cpu, seeds: [0, 1]}
  MiniLM RHD: {preset: snli-encoder-cpu}
  MiniLM cross-encoder: {preset: snli-encoder-cpu, model: {name: cross-encoder}}
