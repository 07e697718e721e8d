# Repeats the RHD paper's ablations A, B and C, which docs/models.md describes.
# Run it after `nli preset snli`, or after `nli preset snli-cpu` on a laptop.
title: "Enhanced-RHD's Table 5: ablations of the matching layer"
published: SNLI test accuracy in Table 5 of Du, Zong and Su.
reference: Basic RHD
seeds: [0, 1, 2]
variants:
  Basic RHD: {model: {window: 0}, published: 87.4}
  "A: whole triplets": {model: {window: 0, ablation: A}, published: 84.5}
  "B: inner-product alignment": {model: {window: 0, ablation: B}, published: 86.6}
  "C: no cross-comparison": {model: {window: 0, ablation: C}, published: 86.5}
