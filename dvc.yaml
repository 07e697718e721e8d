# The pipeline. `dvc repro` runs each stage whose code, settings or input files have changed.
# The work of each stage is in nli/pipeline/stages/, and its settings are in params.yaml.

# `run` starts a stage's command, and `nli` and `stages` are the folders with the code. In a
# workspace that `nli init` made, the command runs the installed package, and the two folders are
# under release/ and hold a hash of each of the package's files.
vars: [{run: python -m stages, nli: nli, stages: stages}]

# DVC does not follow imports, so each stage lists the code that it imports among its `deps`.
# tests/stages/test_dependencies.py checks that the lists are complete.
stages:
  check:
    cmd: ${run}.check
    params:
      - params.yaml:
    deps:
      - ${stages}/check.py
      - ${nli}/pipeline/stages/check.py
    outs:
      - metrics/check.json: {cache: false}

  download:
    cmd: ${run}.download
    params: [download, data.corpus, data.extra, challenge, xnli, parser.name, teacher, vectors, model.encoder, train.start, train.new_inputs]
    deps:
      - metrics/check.json
      - hub.lock
      - data/watched
      - ${stages}/download.py
      - ${nli}/pipeline/stages/download.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/corpus
      - ${nli}/formats
      - ${nli}/store/locate.py
      - ${nli}/store/ready
      - ${nli}/store/resources.py
      - ${nli}/store/target.py
      - ${nli}/text/cleaning
      - ${nli}/text/syntax
      - ${nli}/text/vectors
    outs:
      - data/download/corpus
      - data/download/parser
      - data/download/encoder
      - data/download/teacher
      - data/download/vectors
      - data/download/xnli
      - metrics/download.json: {cache: false}

  prepare:
    cmd: ${run}.prepare
    params: [data, challenge]
    deps:
      - data/download/corpus
      - ${data.folder}
      - ${stages}/prepare.py
      - ${nli}/pipeline/stages/prepare.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/corpus
      - ${nli}/formats
    outs:
      - data/pairs
      - metrics/prepare.json: {cache: false}

  translate:
    cmd: ${run}.translate
    params: [xnli, data.seed]
    deps:
      - data/download/xnli
      - ${stages}/translate.py
      - ${nli}/pipeline/stages/translate.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/corpus
      - ${nli}/formats
      - ${nli}/text/translation
    outs:
      - data/translations
      - metrics/translate.json: {cache: false}

  parse:
    cmd: ${run}.parse
    params: [parser.name]
    deps:
      - data/download/parser
      - data/pairs
      - data/translations
      - ${stages}/parse.py
      - ${nli}/pipeline/stages/parse.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/text/cleaning
      - ${nli}/text/syntax
      - ${nli}/text/vectors
    outs:
      - data/triplets.parquet
      - metrics/parse.json: {cache: false}

  tag:
    cmd: ${run}.tag
    deps:
      - data/pairs
      - data/translations
      - data/triplets.parquet
      - ${stages}/tag.py
      - ${nli}/pipeline/stages/tag.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core/files.py
      - ${nli}/core/optional.py
      - ${nli}/core/program.py
      - ${nli}/core/tables.py
      - ${nli}/corpus/roles.py
      - ${nli}/evaluation/phenomena.py
    outs:
      - data/tags
      - metrics/tag.json: {cache: false}

  augment:
    cmd: ${run}.augment
    params: [augment, data.seed]
    deps:
      - data/download/parser
      - data/download/vectors
      - data/pairs
      - data/triplets.parquet
      - ${stages}/augment.py
      - ${nli}/pipeline/stages/augment.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/corpus
      - ${nli}/formats
      - ${nli}/text/cleaning
      - ${nli}/text/edits
      - ${nli}/text/syntax
      - ${nli}/text/vectors
      - ${nli}/training/augment
    outs:
      - data/augmented
      - metrics/augment.json: {cache: false}

  teach:
    cmd: ${run}.teach
    params: [teacher, data.label_map]
    deps:
      - data/augmented
      - data/download/teacher
      - data/pairs
      - ${stages}/teach.py
      - ${nli}/pipeline/stages/teach.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/corpus
      - ${nli}/formats
      - ${nli}/models
      - ${nli}/nn
      - ${nli}/store
      - ${nli}/text/arrays.py
      - ${nli}/text/cleaning
      - ${nli}/text/encode_pairs.py
      - ${nli}/text/spans.py
      - ${nli}/text/syntax
      - ${nli}/text/vectors
      - ${nli}/training/augment/teacher.py
    outs:
      - data/taught
      - metrics/teach.json: {cache: false}

  embed:
    cmd: ${run}.embed
    params: [vectors]
    deps:
      - data/download/parser
      - data/download/teacher
      - data/download/vectors
      - data/pairs
      - data/translations
      - data/triplets.parquet
      - data/augmented
      - data/taught
      - ${stages}/embed.py
      - ${nli}/pipeline/stages/embed.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/corpus
      - ${nli}/formats
      - ${nli}/text/arrays.py
      - ${nli}/text/encode_pairs.py
      - ${nli}/text/encode_split.py
      - ${nli}/text/syntax/spacy_model.py
      - ${nli}/text/syntax/tree.py
      - ${nli}/text/vectors
      - ${nli}/training/supervision.py
    outs:
      - data/features/training
      - data/features/test
      - metrics/embed.json: {cache: false}

  train:
    cmd: ${run}.train
    params: [augment, teacher, model, train, data.label_map]
    deps:
      - data/download/encoder
      - data/features/training
      - ${stages}/train.py
      - ${nli}/pipeline/stages/train.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/corpus/label_match.py
      - ${nli}/corpus/labels.py
      - ${nli}/corpus/limits.py
      - ${nli}/corpus/roles.py
      - ${nli}/corpus/settings.py
      - ${nli}/models
      - ${nli}/nn
      - ${nli}/store
      - ${nli}/text/arrays.py
      - ${nli}/text/cleaning
      - ${nli}/text/spans.py
      - ${nli}/training
    outs:
      - data/model
      - metrics/train.json: {cache: false}
      - metrics/timing.json: {cache: false}
    plots:
      - metrics/plots/learning.csv: {cache: false, x: epoch, y: dev_accuracy}

  evaluate:
    cmd: ${run}.evaluate
    params: [evaluate, data.seed, data.label_map, train.start]
    deps:
      - data/augmented
      - data/features/test
      - data/features/training
      - data/model
      - data/pairs
      - data/tags
      - data/translations
      - ${stages}/evaluate.py
      - ${nli}/pipeline/stages/evaluate.py
      - ${nli}/pipeline/workspace.py
      - ${nli}/core
      - ${nli}/corpus
      - ${nli}/evaluation/before.py
      - ${nli}/evaluation/breakdown.py
      - ${nli}/evaluation/scores.py
      - ${nli}/evaluation/splits.py
      - ${nli}/formats
      - ${nli}/inference/evidence.py
      - ${nli}/inference/long_premises.py
      - ${nli}/models
      - ${nli}/nn
      - ${nli}/store
      - ${nli}/text/arrays.py
      - ${nli}/text/cleaning
      - ${nli}/text/documents
      - ${nli}/text/encode_pairs.py
      - ${nli}/text/spans.py
      - ${nli}/text/syntax
      - ${nli}/text/vectors
    outs:
      - data/predictions
      - metrics/evaluate.json: {cache: false}
    metrics:
      - metrics/summary.json: {cache: false}
    plots:
      - metrics/plots/confusion.csv:
          cache: false
          template: ${stages}/confusion.vega.json
          title: Confusion matrix
          x: predicted
          y: gold
      - metrics/plots/breakdown.csv:
          cache: false
          template: ${stages}/breakdown.vega.json
          title: Accuracy by genre and phenomenon
          x: accuracy
          y: group

plots:
  - Accuracy:
      x: epoch
      y: {metrics/plots/learning.csv: [train_accuracy, dev_accuracy]}
      y_label: accuracy
  - Loss:
      x: epoch
      y: {metrics/plots/learning.csv: [train_loss, dev_loss]}
      y_label: loss
