description: The CNN on log-mel and on MFCCs
recipe: cnn
variants:
  log-mel: {protocols: [random, speakers]}
  non-speech: {set: {preprocess: [non_speech]}}
  mfcc: {set: {front_end.cepstra: 13}, protocols: [random, speakers]}
full:
  set: {epochs: 120}
small:
  speaker_folds: 2
  set:
    epochs: 24
    crop_frames: [64, 64]
    batch_norm: true
    mixed_bfloat16: true
    learning_rate: 0.003
    schedule: cosine
    early_stopping_epochs: null
    split.validation_share: 0.05
