# After `nli preset multinli` or `multinli-cpu`. With xnli.languages set, it gives Table 3 as well.
title: "Enhanced-RHD's Tables 2 and 6: MultiNLI, by genre and phenomenon"
published: Matched test accuracy in Table 2 of Du, Zong and Su. Ours are on the dev sets.
reference: Enhanced-RHD
seeds: [0, 1, 2]
variants:
  Enhanced-RHD: {model: {window: 3}, published: 76.1}
  Basic RHD: {model: {window: 0}, published: 75.1}
  BiLSTM RHD: {model: {context: bilstm}, published: 75.3}
