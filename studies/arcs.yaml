# Measures what each part of the arcs model's training adds, for "What pays" in docs/results.md.
# Run it after `nli preset snli-arcs-cpu`.
title: Arcs, with one part of its recipe left out at a time
reference: Arcs
seeds: [0, 1, 2]
variants:
  Arcs: {model: {name: arcs}}
  No edits: {model: {name: arcs}, without: [edits]}
  No near misses: {model: {name: arcs}, without: [near_misses]}
  No teacher: {model: {name: arcs}, without: [teacher]}
  No syntax: {model: {name: arcs, heads: previous}}
  Enhanced-RHD: {model: {name: rhd}}
