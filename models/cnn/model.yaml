format: 1
name: cnn
version: int8-557cd309
description: The lightweight CNN of Mohammed and Al-Shakarchy, on log-mel
network:
  file: model.tflite
  sha256: 557cd3090cc72b6e1e9a88f80f21e7b79848d263b1d7a9b327b31e9a8189a784
  known_answer:
    probabilities: [0.23559, 0.25561, 0.25196, 0.25684]
  tolerance: 0.08
front_end: {frame_samples: 1024, hop_samples: 256, fft_samples: 1024, window: hann,
  preemphasis: 0.97, filters: htk, bands: 128, low_hz: 200.0, high_hz: 3800.0, range_db: 55.0,
  cepstra: null, lifter: 0, energy_as_c0: false}
hop_frames: 16
context: window
context_frames: 128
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
  steps: 150
  recipe:
    architecture: cnn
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
    crop_frames: [64, 64]
    batch_size: 32
    class_weights: true
    learning_rate: 0.002
    schedule: cosine
    plateau_epochs: 5
    early_stopping_epochs: null
    epochs: 1000
    max_steps: 150
    mixed_bfloat16: true
    xla: false
  terms: null
  parameters: 110276
results: {}
