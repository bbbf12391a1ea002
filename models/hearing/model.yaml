format: 1
name: hearing
version: dynamic-c782fa51
description: Predicts HASPI for one ear, without the clean reference
kind: hearing
network:
  file: model.tflite
  sha256: c782fa51327e111f5e2b36369c10d6bbeb8266496f8d0735d8e33021463195cc
  known_answer:
    score: [0.59316]
    speech: [0.63278, 0.93625, 0.91766, 0.80468, 0.9207, 0.97759, 0.94985, 0.97027,
      0.98684, 0.98001, 0.94789, 0.90492, 0.82024, 0.95731, 0.94254, 0.962, 0.97514,
      0.98196, 0.93468, 0.94985, 0.96103, 0.9839, 0.97806, 0.97809, 0.99267, 0.98877,
      0.97616, 0.96832, 0.92536, 0.93533, 0.97127, 0.96197, 0.98196, 0.98392, 0.95566,
      0.92212, 0.89241, 0.95273, 0.95558, 0.94208, 0.91966, 0.95416, 0.9313, 0.62132,
      0.38617]
  tolerance: 0.05
front_end: {frame_samples: 400, hop_samples: 160, fft_samples: 400, window: hann,
  preemphasis: 0.0, filters: slaney, bands: 80, low_hz: 0.0, high_hz: 8000.0, range_db: null,
  cepstra: null, lifter: 0, energy_as_c0: false}
hop_frames: 96
context: window
context_frames: 288
scale:
  labels: []
  values: []
  boundaries: []
  spread: 10.0
gates: [no_speech]
least_presence: 0.0
trend: false
training:
  labels: HASPI
  terms: 'Those of the encoder, the speech, the noises and the rooms: see README.md'
  whisper: openai/whisper-tiny
  steps: 3200
  seed: 0
  bfloat16: true
  examples: 15184
  speakers: [librispeech.1088, librispeech.1737, librispeech.1867, librispeech.1898,
    librispeech.1970, librispeech.2136, librispeech.2416, librispeech.3242, librispeech.3526,
    librispeech.3947, librispeech.460, librispeech.4640, librispeech.6272, librispeech.6848,
    librispeech.7367, speechocean.0036, speechocean.0157, speechocean.0306, speechocean.0457,
    speechocean.0560, speechocean.0563, speechocean.0567, speechocean.0594, speechocean.0765,
    speechocean.0813, speechocean.0960, speechocean.0981, speechocean.1029, speechocean.1030,
    speechocean.1033, speechocean.1099, speechocean.1109, speechocean.1156, speechocean.1181,
    speechocean.1186, speechocean.1292, speechocean.1293, speechocean.1336, speechocean.1372,
    speechocean.1407, speechocean.1420, speechocean.2002, speechocean.2016, speechocean.2036,
    speechocean.2061, speechocean.2112, speechocean.2129, speechocean.2168, speechocean.2208,
    speechocean.2236, speechocean.2242, speechocean.2282, speechocean.2327, speechocean.2380,
    speechocean.2427, speechocean.2430, speechocean.2441, speechocean.2448, speechocean.2538,
    speechocean.2621, speechocean.2740, speechocean.2892, speechocean.2917, speechocean.2937,
    speechocean.3023, speechocean.7001, speechocean.9601, speechocean.9604, speechocean.9606,
    speechocean.9608, speechocean.9610, speechocean.9611, speechocean.9614, speechocean.9615,
    speechocean.9618, speechocean.9619, speechocean.9622, speechocean.9624, speechocean.9626,
    speechocean.9630, speechocean.9631, speechocean.9633, speechocean.9639, speechocean.9640,
    speechocean.9643, speechocean.9646]
  rooms: [aachen-bathroom, aachen-booth, aachen-kitchen, aachen-lecture, aachen-stairway,
    surrey-Room_A, surrey-Room_B]
  noises: 145
results:
  speakers: 33
  sentences:
    comfortable: {count: 600, rmse: 18.18, pearson: 0.872, kendall: 0.696}
    calibrated: {count: 600, rmse: 19.36, pearson: 0.858, kendall: 0.688}
    unscored: 0
  systems:
    sentences: {count: 444, rmse: 17.92, pearson: 0.84, kendall: 0.656}
    ranking: {count: 12, rmse: 3.35, pearson: 0.99, kendall: 0.909}
    unscored: 0
    model_and_haspi:
      unaided: [61.6, 61.1]
      linear: [62.5, 65.7]
      slow_compression: [61.9, 65.9]
      fast_compression: [47.0, 50.4]
      directional: [76.3, 80.0]
      subtraction: [55.6, 59.9]
      wiener: [62.7, 63.3]
      ratio_mask: [93.1, 94.4]
      poor_binary_mask: [80.9, 86.0]
      light_clipping: [58.2, 60.0]
      heavy_clipping: [41.3, 40.0]
      narrow_band: [41.6, 47.4]
  snr:
    means: {'-15': 24.2, '-10': 28.8, '-5': 35.0, '0': 48.9, '5': 66.6, '10': 79.2,
      '15': 87.5, '20': 92.3}
    steps: 259
    reversals: 6
    unscored: 0
  hearing_loss:
    means: {none: 66.6, mild: 65.4, moderate: 61.0, moderately_severe: 56.2}
    steps: 111
    reversals: 9
    unscored: 0
  clipping:
    means: {'0': 79.2, '10': 70.3, '20': 39.3, '30': 19.5, '40': 14.6}
    steps: 148
    reversals: 0
    unscored: 0
  largest_change_30_db_quieter: 0.26
  noise_alone: {mean: 11.0, most: 72.2}
