description: The LSTM on 40 MFCCs
recipe: lstm
variants:
  mfcc: {protocols: [random, speakers]}
  non-speech: {set: {preprocess: [non_speech]}}
small:
  speaker_folds: 2
  set:
    epochs: 50
    crop_frames: [32, 128]
    learning_rate: 0.005
    schedule: cosine
    early_stopping_epochs: null
    split.validation_share: 0.03
