format: 1
name: lstm
version: int8-6265526e
description: The masked LSTM of Santos et al., on 40 MFCCs
network:
  file: model.tflite
  sha256: 6265526eb7b68b541cc5cf8d51d454dfcc4487fc83c9231f7982f9fa3c495868
  known_answer:
    probabilities: [0.01196, 0.00599, 0.84033, 0.14172]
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
least_presence: 0.8
trend: true
training:
  corpora: [torgo]
  augmentation: [noise, rooms]
  speakers: [F03, FC02, M01, M05, MC01, MC02, MC04]
  clips: 1175
  steps: 1200
  recipe:
    architecture: lstm
    soft_targets: true
    unlabelled_as: null
    split:
      by: speaker
      test_share: 0.2
      validation_share: 0.05
      test_speakers: [FC01, M03, F01, M04]
    seed: 0
    augmented_copies: 3
    clean_copy: true
    crop_frames: [32, 320]
    uncropped_share: 0.0
    batch_size: 32
    class_weights: true
    learning_rate: 0.003
    schedule: cosine
    plateau_epochs: 5
    early_stopping_epochs: null
    epochs: 1000
    max_steps: 1200
    batch_norm: false
    mixed_bfloat16: false
    xla: true
  terms: 'TORGO (Rudzicz, Namasivayam and Wolff, 2012): academic, non-profit use only'
  parameters: 87044
results:
  torgo: {measured_on: unseen speakers, speakers: 4, clips: 276, accuracy: 0.054,
    balanced_accuracy: 0.078}
