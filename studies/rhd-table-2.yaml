# Repeats the RHD paper's comparison on MultiNLI. If xnli.languages is set, it also gives the
# paper's Table 3. Run it after `nli preset multinli` or `nli preset multinli-cpu`.
title: "Enhanced-RHD's Tables 2 and 6: MultiNLI, by genre and phenomenon"
published: Matched test accuracy in Table 2 of Du, Zong and Su. Ours are on the dev sets.
reference: Enhanced-RHD
seeds: [0, 1, 2]
variants:
  Enhanced-RHD: {model: {window: 3}, published: 76.1}
  Basic RHD: {model: {window: 0}, published: 75.1}
  BiLSTM RHD: {model: {context: bilstm}, published: 75.3}
