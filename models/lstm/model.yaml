format: 1
name: lstm
version: int8-55d78481
description: The masked LSTM of Santos et al., on 40 MFCCs
kind: speech
network:
  file: model.tflite
  sha256: 55d78481fcd12010be328ef1ac2fa17f16644d183a412a35d8b1b9711c2c9257
  known_answer:
    probabilities: [0.02315, 0.15989, 0.43312, 0.38384]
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
  corpora: [mostly-sentences]
  augmentation: [noise, rooms]
  speakers: [librispeech.1088, librispeech.118, librispeech.1737, librispeech.1867,
    librispeech.1898, librispeech.1970, librispeech.2136, librispeech.2416, librispeech.3242,
    librispeech.332, librispeech.3526, librispeech.3947, librispeech.460, librispeech.4640,
    librispeech.6272, librispeech.6848, librispeech.7367, librispeech.8629, parkinson_it.YHC02,
    parkinson_it.YHC04, parkinson_it.YHC08, parkinson_it.YHC10, parkinson_it.YHC12,
    speechocean.0036, speechocean.0120, speechocean.0157, speechocean.0306, speechocean.0457,
    speechocean.0560, speechocean.0563, speechocean.0567, speechocean.0594, speechocean.0739,
    speechocean.0765, speechocean.0813, speechocean.0960, speechocean.0981, speechocean.1029,
    speechocean.1030, speechocean.1033, speechocean.1039, speechocean.1099, speechocean.1109,
    speechocean.1156, speechocean.1181, speechocean.1186, speechocean.1292, speechocean.1293,
    speechocean.1309, speechocean.1336, speechocean.1372, speechocean.1407, speechocean.1420,
    speechocean.2002, speechocean.2016, speechocean.2036, speechocean.2059, speechocean.2061,
    speechocean.2112, speechocean.2129, speechocean.2168, speechocean.2208, speechocean.2236,
    speechocean.2242, speechocean.2252, speechocean.2282, speechocean.2327, speechocean.2380,
    speechocean.2427, speechocean.2430, speechocean.2441, speechocean.2448, speechocean.2450,
    speechocean.2538, speechocean.2621, speechocean.2740, speechocean.2892, speechocean.2917,
    speechocean.2937, speechocean.3023, speechocean.4005, speechocean.7001, speechocean.9601,
    speechocean.9604, speechocean.9606, speechocean.9608, speechocean.9610, speechocean.9611,
    speechocean.9613, speechocean.9614, speechocean.9615, speechocean.9618, speechocean.9619,
    speechocean.9622, speechocean.9624, speechocean.9626, speechocean.9628, speechocean.9630,
    speechocean.9631, speechocean.9633, speechocean.9639, speechocean.9640, speechocean.9643,
    speechocean.9646, speechocean.9649]
  clips: 10552
  steps: 7000
  recipe:
    architecture: lstm
    soft_targets: true
    unlabelled_as: null
    split:
      by: speaker
      test_share: 0.0
      validation_share: 0.05
      test_speakers: []
    seed: 0
    augmented_copies: 2
    clean_copy: false
    crop_frames: [32, 320]
    uncropped_share: 0.0
    batch_size: 32
    class_weights: true
    learning_rate: 0.003
    schedule: cosine
    plateau_epochs: 5
    early_stopping_epochs: null
    epochs: 1000
    max_steps: 7000
    batch_norm: false
    mixed_bfloat16: false
    xla: true
  terms: 'Those of the corpora, the noises and the rooms: see README.md'
  parameters: 87044
results:
  validity: {'Speaker r with severity, sentences': 0.628, 'Speaker r with severity, words': 0.575,
    'AUC of one sentence, typical against moderate or severe': 0.877, Points from typical to severe speakers: 28.077,
    Typical speakers rated moderate or severe: 0.0, Severe speakers rated typical or mild: 1.0,
    'Largest move of a speaker: household noise': 12.302, 'Sentences still scored: household noise': 0.996,
    'Largest move of a speaker: room': 5.938, 'Sentences still scored: room': 1.0,
    'Largest move of a speaker: band limit': 5.07, 'Sentences still scored: band limit': 1.0,
    'Largest move of a speaker: quieter': 0.135, 'Largest move of a speaker: quiet room': 2.278,
    Typical sentences called severe in a quiet room: 0.0, Healthy accented speakers rated typical: 1.0,
    Healthy readers of another language rated moderate or severe: 0.0, 'AUC of speakers, Parkinson''s against elderly controls': 0.936,
    Steps of slurring that lower the speaker's score: 0.864, Largest difference between one speaker's sessions: 16.585,
    Noise and music clips scored: 0.042, Pauses of clips scored: 0.009, Held vowels scored: 0.115,
    Severe sentences scored: 1.0, Severe words scored: 0.876, Sentences scored when buried: 0.648,
    Typical sentences called severe when buried: 0.0, Sentences scored when clipped: 0.0,
    Typical sentences called severe when clipped: 0.0}
  torgo: {measured_on: unseen speakers, speakers: 11, clips: 1475, accuracy: 0.471,
    balanced_accuracy: 0.353}
