description: The CNN on women, on men, on both, and fine-tuned from women to men
recipe: cnn
variants:
  female: {sex: F}
  male: {sex: M}
  female-to-male: {sex: M, start_from: female, set: {learning_rate: 0.0005}}
  mixed: {}
  female-mfcc: {sex: F, set: {front_end.cepstra: 13}}
  male-mfcc: {sex: M, set: {front_end.cepstra: 13}}
  mixed-mfcc: {set: {front_end.cepstra: 13}}
full:
  set: {epochs: 120}
small:
  only: [female, male, female-to-male, mixed]
  set:
    epochs: 8
    crop_frames: [64, 64]
    batch_norm: true
    mixed_bfloat16: true
    learning_rate: 0.003
    schedule: cosine
    early_stopping_epochs: null
    split.validation_share: 0.05
