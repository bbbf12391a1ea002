format: 1
name: clarity
version: dynamic-a6fd1dd5
description: Whisper-tiny's encoder, with a head that rates each speech sound
kind: speech
network:
  file: model.tflite
  sha256: a6fd1dd50fa52a0643476361d118023355fa798f5a8e2a7983af23559dd499e9
  known_answer:
    clipped: [0.01097]
    no_speech: [0.00101]
    score: [0.14531]
    too_noisy: [0.00681]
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
  boundaries: [74.2, 63.2, 47.7]
  spread: 9.0
gates: [no_speech, too_short, too_noisy, clipped, other_speaker]
least_presence: 0.2
trend: true
training:
  encoder: whisper-tiny.en
  corpora: [commonvoice, librispeech, parkinson_it, speechocean, torgo]
  terms: 'Those of the encoder, the corpora, the noises and the rooms: see README.md'
  languages: [ab, br, ca, cs, cv, dv, en, eo, et, eu, fi, fy-NL, hi, hsb, ia, id,
    ka, kab, lg, lt, mn, mt, or, pa-IN, rm-sursilv, rm-vallader, rw, sah, ta, th,
    vot, zh-CN, zh-TW]
  speakers: [F01, F03, FC01, FC02, M01, M03, M04, M05, MC01, MC02, MC04, librispeech.1088,
    librispeech.118, librispeech.121, librispeech.1221, librispeech.1272, librispeech.1462,
    librispeech.1580, librispeech.163, librispeech.1737, librispeech.174, librispeech.1867,
    librispeech.19, librispeech.1919, librispeech.1970, librispeech.1993, librispeech.1995,
    librispeech.2035, librispeech.2086, librispeech.2136, librispeech.2277, librispeech.237,
    librispeech.2412, librispeech.2416, librispeech.251, librispeech.260, librispeech.2803,
    librispeech.2961, librispeech.3000, librispeech.3081, librispeech.32, librispeech.3242,
    librispeech.332, librispeech.3536, librispeech.3570, librispeech.3575, librispeech.3664,
    librispeech.3752, librispeech.3853, librispeech.4077, librispeech.422, librispeech.4446,
    librispeech.460, librispeech.4640, librispeech.4680, librispeech.5105, librispeech.5142,
    librispeech.5338, librispeech.5683, librispeech.5694, librispeech.5895, librispeech.6241,
    librispeech.6272, librispeech.6295, librispeech.6319, librispeech.6345, librispeech.652,
    librispeech.6848, librispeech.6930, librispeech.7021, librispeech.7367, librispeech.7729,
    librispeech.777, librispeech.7859, librispeech.7976, librispeech.8224, librispeech.8297,
    librispeech.84, librispeech.8463, librispeech.8629, librispeech.8842, librispeech.908,
    parkinson_it.EHC02, parkinson_it.EHC06, parkinson_it.EHC10, parkinson_it.EHC14,
    parkinson_it.EHC18, parkinson_it.EHC22, parkinson_it.PD04, parkinson_it.PD08,
    parkinson_it.PD12, parkinson_it.PD16, parkinson_it.PD20, parkinson_it.PD24, parkinson_it.YHC04,
    parkinson_it.YHC08, parkinson_it.YHC12, speechocean.0036, speechocean.0120, speechocean.0157,
    speechocean.0306, speechocean.0457, speechocean.0560, speechocean.0563, speechocean.0567,
    speechocean.0594, speechocean.0739, speechocean.0765, speechocean.0813, speechocean.0960,
    speechocean.0981, speechocean.1029, speechocean.1030, speechocean.1033, speechocean.1039,
    speechocean.1099, speechocean.1109, speechocean.1156, speechocean.1181, speechocean.1186,
    speechocean.1292, speechocean.1293, speechocean.1309, speechocean.1336, speechocean.1372,
    speechocean.1407, speechocean.1420, speechocean.2002, speechocean.2016, speechocean.2036,
    speechocean.2059, speechocean.2061, speechocean.2112, speechocean.2129, speechocean.2168,
    speechocean.2208, speechocean.2236, speechocean.2242, speechocean.2252, speechocean.2282,
    speechocean.2327, speechocean.2380, speechocean.2427, speechocean.2430, speechocean.2441,
    speechocean.2448, speechocean.2450, speechocean.2538, speechocean.2621, speechocean.2740,
    speechocean.2892, speechocean.2917, speechocean.2937, speechocean.3023, speechocean.4005,
    speechocean.7001, speechocean.9601, speechocean.9604, speechocean.9606, speechocean.9608,
    speechocean.9610, speechocean.9611, speechocean.9613, speechocean.9614, speechocean.9615,
    speechocean.9618, speechocean.9619, speechocean.9622, speechocean.9624, speechocean.9626,
    speechocean.9628, speechocean.9630, speechocean.9631, speechocean.9633, speechocean.9639,
    speechocean.9640, speechocean.9643, speechocean.9646, speechocean.9649]
  reels: 50
  seed: 1
  calibration:
    corpus: torgo
    speakers: [F01, F03, FC01, FC02, M01, M03, M04, M05, MC01, MC02, MC04]
    floor: 74.2
  guided_design: [F03, FC02, M04, M05, MC01, as, cy, fa, hu, ky, nl, ro, tt, '0135',
    '0575', '1027', '1135', '1334', '2031', '2170', '2355', '2488', '2981', '9607',
    '9617', '9629', '9645', EHC04, EHC12, EHC20, PD06, PD14, PD22, YHC06, YHC14]
results:
  validity: {'Speaker r with severity, sentences': 0.951, 'Speaker r with severity, words': 0.936,
    'The same r from words per second alone, sentences': 0.912, 'The same r from words per second alone, words': 0.684,
    'AUC of one sentence, typical against moderate or severe': 0.995, 'The gap: points from typical to severe speakers': 42.776,
    Typical speakers rated moderate or severe: 0, Severe speakers rated typical or mild: 0,
    Severe speakers whose words rate typical: 0, 'Mean move of a speaker, over the gap: slower': 0.049,
    'Largest move of a severity group, points: slower': 2.081, 'Mean move of a speaker, over the gap: faster': 0.037,
    'Largest move of a severity group, points: faster': 1.937, 'Mean move of a speaker, over the gap: paused': 0.054,
    'Largest move of a severity group, points: paused': 3.576, 'Fall of a typical speaker, over the gap: backwards': 0.739,
    'Fall of a typical speaker, over the gap: reversed in pieces': 0.908, 'Fall of a typical speaker, over the gap: spectrum inverted': 0.979,
    'Fall of a typical speaker, over the gap: rhythm only': 1.0, 'Mean move of a speaker, over the gap: household noise': 0.051,
    'Sentences still scored: household noise': 0.978, 'Largest move of a speaker, points: household noise': 4.138,
    'Mean move of a speaker, over the gap: room': 0.041, 'Sentences still scored: room': 0.993,
    'Largest move of a speaker, points: room': 4.482, 'Mean move of a speaker, over the gap: band limit': 0.034,
    'Sentences still scored: band limit': 0.996, 'Largest move of a speaker, points: band limit': 4.647,
    'Largest move of a speaker, points: quieter': 0.166, 'Largest move of a speaker, points: DC offset': 0.159,
    'Largest move of a speaker, points: mains buzz': 4.717, 'Largest move of a speaker, points: quiet room': 1.3,
    Typical sentences called severe in a quiet room: 0.009, Healthy accented speakers rated typical: 0.926,
    Healthy sentences in unseen languages rated moderate or severe: 0.017, Healthy controls of Parkinson's rated moderate or severe: 0,
    'AUC of speakers, Parkinson''s against elderly controls': 0.875, Steps of slurring that lower the speaker's score: 0.818,
    'Deviation between two sets of ten sentences, over the gap': 0.095, 'Largest difference between one speaker''s sessions, points': 10.334,
    Noise and music clips scored: 0.008, Pauses of clips scored: 0.005, Held vowels scored: 0.0,
    Syllable drills scored: 0.077, Severe sentences scored: 1.0, Severe words scored: 0.916,
    Sentences scored when buried: 0.574, Typical sentences called severe when buried: 0.0,
    Sentences scored when clipped: 0.0, Typical sentences called severe when clipped: 0.0}
