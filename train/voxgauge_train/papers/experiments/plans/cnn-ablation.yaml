description: The CNN with other preprocessing and other depths
recipe: cnn
variants:
  runtime: {}
  # The runtime's front end removes gain by itself, so these four go without that.
  raw: {set: {front_end.range_db: null}}
  normalised: {set: {front_end.range_db: null, preprocess: [normalise]}}
  trimmed: {set: {front_end.range_db: null, preprocess: [trim]}}
  trimmed-normalised: {set: {front_end.range_db: null, preprocess: [trim, normalise]}}
  depth: {grid: {convolutions: [1, 2, 4]}}
full:
  set: {epochs: 120}
small:
  set:
    epochs: 8
    crop_frames: [64, 64]
    batch_norm: true
    mixed_bfloat16: true
    learning_rate: 0.003
    schedule: cosine
    early_stopping_epochs: null
    split.validation_share: 0.05
