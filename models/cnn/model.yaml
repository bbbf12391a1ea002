format: 1
name: cnn
version: int8-14b4f5d6
description: The lightweight CNN of Mohammed and Al-Shakarchy, on log-mel
network:
  file: model.tflite
  sha256: 14b4f5d649d4f6e369f278d85a3324073d1677546c5020d135390bc052945137
  known_answer:
    probabilities: [5.0e-05, 0.0, 0.55382, 0.44613]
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
least_presence: 0.8
trend: true
training:
  corpora: [torgo]
  augmentation: [noise, rooms]
  speakers: [F03, FC02, M01, M05, MC01, MC02, MC04]
  clips: 1175
  steps: 1200
  recipe:
    architecture: cnn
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
    crop_frames: [64, 64]
    uncropped_share: 0.35
    batch_size: 32
    class_weights: true
    learning_rate: 0.002
    schedule: cosine
    plateau_epochs: 5
    early_stopping_epochs: null
    epochs: 1000
    max_steps: 1200
    batch_norm: true
    mixed_bfloat16: true
    xla: false
  terms: 'TORGO (Rudzicz, Namasivayam and Wolff, 2012): academic, non-profit use only'
  parameters: 110276
results:
  torgo: {measured_on: unseen speakers, speakers: 4, clips: 276, accuracy: 0.109,
    balanced_accuracy: 0.194}
