format: 1
name: hearing
version: dynamic-24b333a1
description: Predicts HASPI for one ear, without the clean reference
kind: hearing
network:
  file: model.tflite
  sha256: 24b333a1bce8591b414e6ad2e2f567987313b4efcce41231a756e103ec2c4e59
  known_answer:
    score: [0.38832]
    speech: [0.14504, 0.50042, 0.76132, 0.67527, 0.62706, 0.80329, 0.68944, 0.57654,
      0.568, 0.87615, 0.92471, 0.83798, 0.74994, 0.82432, 0.83485, 0.77797, 0.72107,
      0.79997, 0.88029, 0.83994, 0.76983, 0.69151, 0.77654, 0.64793, 0.60984, 0.64631,
      0.91629, 0.94475, 0.86712, 0.69744, 0.68344, 0.52104]
  tolerance: 0.05
front_end: {frame_samples: 512, hop_samples: 256, fft_samples: 512, window: hann,
  preemphasis: 0.0, filters: slaney, bands: 64, low_hz: 60.0, high_hz: 7000.0, range_db: null,
  cepstra: null, lifter: 0, energy_as_c0: false}
hop_frames: 32
context: window
context_frames: 128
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
  examples: 3496
  steps: 1000
  seed: 0
  terms: 'Those of the speech, the noises and the rooms: see README.md'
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
results: {}
