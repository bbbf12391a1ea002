description: DBGNet with and without selection
recipe: dbgnet
variants:
  iaoa-350: {protocols: [random, speakers]}
  non-speech: {set: {preprocess: [non_speech]}}
  aoa-350: {set: {descriptors.selection: aoa}}
  all-517: {set: {descriptors.count: 517}}
  no-gan: {set: {descriptors.gan_steps: 0}}
full:
  folds: 10
small:
  only: [iaoa-350, non-speech, all-517]
  folds: 5
  folds_run: 1
  speaker_folds: 2
  set:
    epochs: 6
    learning_rate: 0.0002
    schedule: cosine
    batch_size: 32
    descriptors.gan_steps: 300
    split.validation_share: 0.03
