format: 1
name: lstm
version: int8-54b1851e
description: The masked LSTM of Santos et al., on 40 MFCCs
network:
  file: model.tflite
  sha256: 54b1851e748b0447570510c38ee1dd59ed4164c987d0d73a45fd9e53c9c949ee
  known_answer:
    probabilities: [0.18824, 0.59152, 0.17723, 0.04301]
  tolerance: 0.08
front_end: {frame_samples: 1024, hop_samples: 256, fft_samples: 1024, window: hann,
  preemphasis: 0.97, filters: htk, bands: 128, low_hz: 200.0, high_hz: 3800.0, range_db: 55.0,
  cepstra: 40, lifter: 0, energy_as_c0: false}
hop_frames: 16
context: utterance
context_frames: 512
scale:
  labels: [typical, mild, moderate, severe]
  values: [100.0, 66.7, 33.3, 0.0]
  boundaries: []
  spread: 10.0
gates: [no_speech, too_short, too_noisy, clipped, other_speaker]
trend: true
training:
  corpora: [torgo]
  augmentation: [noise, rooms]
  speakers: [FC01, FC02, M03, M04, M05, MC02, MC04]
  clips: 733
  steps: 200
  recipe:
    architecture: lstm
    soft_targets: true
    unlabelled_as: null
    split:
      by: speaker
      test_share: 0.2
      validation_share: 0.05
      test_speakers: []
    seed: 0
    augmented_copies: 3
    clean_copy: true
    crop_frames: [32, 320]
    batch_size: 32
    class_weights: true
    learning_rate: 0.003
    schedule: cosine
    plateau_epochs: 5
    early_stopping_epochs: null
    epochs: 1000
    max_steps: 200
    mixed_bfloat16: false
    xla: true
  terms: null
  parameters: 87044
results: {}
