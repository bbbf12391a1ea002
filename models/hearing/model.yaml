format: 1
name: hearing
version: dynamic-eb7b17c3
description: Predicts HASPI for one ear, without the clean reference
kind: hearing
network:
  file: model.tflite
  sha256: eb7b17c3a132a4f440451f6aa8acf05806675801165624f0f648ede1c4d682c5
  known_answer:
    score: [0.95762]
    speech: [0.59489, 0.88929, 0.93876, 0.87249, 0.93015, 0.91611, 0.90969, 0.96586,
      0.96248, 0.95039, 0.93737, 0.93976, 0.9407, 0.93105, 0.94608, 0.96925, 0.97361,
      0.97941, 0.97409, 0.95572, 0.95766, 0.96104, 0.95812, 0.93446, 0.96104, 0.96637,
      0.94078, 0.94264, 0.95086, 0.94269, 0.90546, 0.91404, 0.95038, 0.95723, 0.95088,
      0.96248, 0.93015, 0.9407, 0.97075, 0.9562, 0.93593, 0.961, 0.91554, 0.84244,
      0.67481]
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
  examples: 3200
  steps: 200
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
  whisper: openai/whisper-tiny
results: {}
