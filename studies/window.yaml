# Varies L, the number of context words on each side of a word, for "The window" in
# docs/results.md. Run it after `nli preset snli-cpu`.
title: The size of Enhanced-RHD's window
reference: L = 0
seeds: [0, 1, 2]
variants:
  L = 0: {model: {window: 0}}
  L = 1: {model: {window: 1}}
  L = 2: {model: {window: 2}}
  L = 3: {model: {window: 3}}
  L = 4: {model: {window: 4}}
