# Measures what each setting of the preset snli-best-cpu adds to one member of its ensemble, for
# "The papers' models" in docs/results.md. Run it after `nli preset snli-cpu`.
title: One member of the best static model, with one change at a time
reference: One member
seeds: [0]
variants:
  One member: {preset: snli-best-cpu, model: {members: 1}, seeds: [0, 1]}
  Sum pooling: {preset: snli-best-cpu, model: {members: 1, pooling: sum}, seeds: [0, 1]}
  No likeness: {preset: snli-best-cpu, model: {members: 1, likeness: false}}
  No composition: {preset: snli-best-cpu, model: {members: 1, composition: false}}
  No rounds: {preset: snli-best-cpu, model: {members: 1, rounds: 0}}
  The paper's window: {preset: snli-best-cpu, model: {members: 1, context: window}}
  No weight decay: {preset: snli-best-cpu, model: {members: 1}, train: {weight_decay: 0}}
  None of our layers:
    preset: snli-best-cpu
    model: {members: 1, pooling: sum, likeness: false, composition: false, rounds: 0, context: window, window: 0}
    seeds: [0, 1]
