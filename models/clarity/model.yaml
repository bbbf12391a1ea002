format: 1
name: clarity
version: dynamic-f541eda1
description: Whisper-tiny's encoder with a head trained on simulated dysarthria
kind: speech
network:
  file: model.tflite
  sha256: f541eda1f9341f884883a804572d32b135f483f916ee6b049f7b786c81f7ea32
  known_answer:
    clipped: [0.00031]
    no_speech: [9.0e-05]
    score: [0.08255]
    too_noisy: [0.00234]
  tolerance: 0.05
front_end: {frame_samples: 400, hop_samples: 160, fft_samples: 400, window: hann,
  preemphasis: 0.0, filters: slaney, bands: 80, low_hz: 0.0, high_hz: 8000.0, range_db: null,
  cepstra: null, lifter: 0, energy_as_c0: false}
hop_frames: 96
context: window
context_frames: 200
scale:
  labels: [typical, mild, moderate, severe]
  values: []
  boundaries: [66.9, 61.5, 52.8]
  spread: 9.0
gates: [no_speech, too_short, too_noisy, clipped, other_speaker]
least_presence: 0.2
trend: true
training:
  encoder: whisper-tiny
  corpora: [librispeech, parkinson_it, speechocean]
  terms: 'Those of the encoder, the corpora, the noises and the rooms: see README.md'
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
  windows: 94618
  steps: 4000
  seed: 2
  calibration:
    corpus: torgo
    speakers: [F01, F03, FC01, FC02, M01, M03, M04, M05, MC01, MC02, MC04]
    floor: 66.9
results:
  validity: {'Speaker r with severity, sentences': 0.948, 'Speaker r with severity, words': 0.818,
    'AUC of one sentence, typical against moderate or severe': 1.0, Points from typical to severe speakers: 40.91,
    Typical speakers rated moderate or severe: 0.0, Severe speakers rated typical or mild: 0.0,
    'Largest move of a speaker: household noise': 6.047, 'Sentences still scored: household noise': 0.988,
    'Largest move of a speaker: room': 4.612, 'Sentences still scored: room': 1.0,
    'Largest move of a speaker: band limit': 1.652, 'Sentences still scored: band limit': 1.0,
    'Largest move of a speaker: quieter': 0.227, 'Largest move of a speaker: quiet room': 0.521,
    Typical sentences called severe in a quiet room: 0.0, Healthy accented speakers rated typical: 0.926,
    Healthy readers of another language rated moderate or severe: 0.0, 'AUC of speakers, Parkinson''s against elderly controls': 0.627,
    Steps of slurring that lower the speaker's score: 1.0, Largest difference between one speaker's sessions: 12.584,
    Noise and music clips scored: 0.008, Pauses of clips scored: 0.006, Held vowels scored: 0.0,
    Severe sentences scored: 1.0, Severe words scored: 0.888, Sentences scored when buried: 0.37,
    Typical sentences called severe when buried: 0.0, Sentences scored when clipped: 0.0,
    Typical sentences called severe when clipped: 0.0}
