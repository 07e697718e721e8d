# Trains Enhanced-RHD with L words of context on each side. The report chooses among these runs on
# XNLI's dev sets. Run it after `nli preset xnli`.
title: "Enhanced-RHD's Table 3: XNLI"
reference: L = 3
seeds: [0, 1, 2]
variants:
  L = 2: {model: {window: 2}}
  L = 3: {model: {window: 3}}
  L = 4: {model: {window: 4}}
