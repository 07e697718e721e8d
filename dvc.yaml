# A workspace has these lines too. There `vars` name the installed package, and hashes of its code.
vars: [{run: python -m stages, nli: nli, stages: stages}]

# DVC does not follow imports, so each stage lists its packages. A test checks these lists.
stages:
  check:
    cmd: ${run}.check
    params:
      - params.yaml:
    deps:
      - ${stages}/check.py
      - ${stages}/common.py
    outs:
      - metrics/check.json: {cache: false}

  download:
    cmd: ${run}.download
    params: [download, data.corpus, data.extra, challenge, xnli, parser.name, teacher, vectors, model.encoder, train.start]
    deps:
      - metrics/check.json
      - hub.lock
      - data/watched
      - ${stages}/download.py
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/formats
      - ${nli}/corpus
      - ${nli}/catalog
      - ${nli}/syntax
      - ${nli}/features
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
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/formats
      - ${nli}/corpus
    outs:
      - data/pairs
      - metrics/prepare.json: {cache: false}

  translate:
    cmd: ${run}.translate
    params: [xnli, data.seed]
    deps:
      - data/download/xnli
      - ${stages}/translate.py
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/formats
      - ${nli}/corpus
      - ${nli}/translation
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
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/syntax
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
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/evaluation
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
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/formats
      - ${nli}/corpus
      - ${nli}/syntax
      - ${nli}/augment
      - ${nli}/features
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
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/formats
      - ${nli}/corpus
      - ${nli}/catalog
      - ${nli}/augment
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
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/formats
      - ${nli}/corpus
      - ${nli}/syntax
      - ${nli}/features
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
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/catalog
      - ${nli}/features
      - ${nli}/ops
      - ${nli}/layers
      - ${nli}/models
      - ${nli}/bundle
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
      - ${stages}/common.py
      - ${nli}/core
      - ${nli}/text
      - ${nli}/task
      - ${nli}/formats
      - ${nli}/corpus
      - ${nli}/catalog
      - ${nli}/features
      - ${nli}/ops
      - ${nli}/layers
      - ${nli}/models
      - ${nli}/bundle
      - ${nli}/evaluation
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
