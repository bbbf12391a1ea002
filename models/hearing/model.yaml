format: 1
name: hearing
version: dynamic-b284f74c
description: Predicts HASPI for one ear, without the clean reference
kind: hearing
network:
  file: model.tflite
  sha256: b284f74c62d4dae7fcb4ff62f36a618dac0d9dae7c0bc690a373193a3fa6eeda
  known_answer:
    score: [0.64336]
    speech: [0.41164, 0.91318, 0.96489, 0.923, 0.85654, 0.96685, 0.97558, 0.98434,
      0.96193, 0.95375, 0.9683, 0.963, 0.85984, 0.92932, 0.97901, 0.98823, 0.9693,
      0.9785, 0.98483, 0.98726, 0.95425, 0.96239, 0.99018, 0.98969, 0.98483, 0.97608,
      0.98337, 0.9785, 0.93905, 0.91197, 0.97414, 0.97558, 0.9785, 0.97562, 0.98969,
      0.98726, 0.96932, 0.97267, 0.98823, 0.98337, 0.97171, 0.97654, 0.98434, 0.96585,
      0.88808]
    two_voices: [0.00793]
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
gates: [no_speech, two_voices]
least_presence: 0.0
trend: false
training:
  labels: HASPI
  terms: 'Those of the encoder, the speech, the noises and the rooms: see README.md'
  whisper: openai/whisper-tiny
  from_recogniser: false
  layers: 2
  steps: 2755
  batch: 8
  seed: 1
  bfloat16: true
  examples: 4000
  ingredients: 1750
  continued_from: dynamic-c782fa51
  two_voices_threshold: 0.81
  speakers: [commonvoice.ab01, commonvoice.ab03, commonvoice.as00, commonvoice.as01,
    commonvoice.as03, commonvoice.as04, commonvoice.as05, commonvoice.as08, commonvoice.br00,
    commonvoice.br02, commonvoice.br03, commonvoice.br04, commonvoice.br06, commonvoice.br07,
    commonvoice.br10, commonvoice.br11, commonvoice.br12, commonvoice.br14, commonvoice.br15,
    commonvoice.br16, commonvoice.br18, commonvoice.ca01, commonvoice.ca03, commonvoice.ca04,
    commonvoice.ca05, commonvoice.ca07, commonvoice.ca08, commonvoice.ca09, commonvoice.ca12,
    commonvoice.ca13, commonvoice.ca15, commonvoice.ca16, commonvoice.ca17, commonvoice.ca19,
    commonvoice.ca20, commonvoice.ca23, commonvoice.cnh00, commonvoice.cnh01, commonvoice.cnh03,
    commonvoice.cnh04, commonvoice.cnh05, commonvoice.cnh07, commonvoice.cnh09, commonvoice.cnh11,
    commonvoice.cnh12, commonvoice.cnh13, commonvoice.cnh15, commonvoice.cnh16, commonvoice.cnh17,
    commonvoice.cnh20, commonvoice.cnh21, commonvoice.cnh23, commonvoice.cnh24, commonvoice.cnh25,
    commonvoice.cs01, commonvoice.cs02, commonvoice.cs05, commonvoice.cs06, commonvoice.cs07,
    commonvoice.cs09, commonvoice.cs10, commonvoice.cs11, commonvoice.cs13, commonvoice.cs15,
    commonvoice.cs17, commonvoice.cs18, commonvoice.cs19, commonvoice.cv00, commonvoice.cv04,
    commonvoice.cv07, commonvoice.cv09, commonvoice.cv12, commonvoice.cv16, commonvoice.cy01,
    commonvoice.cy03, commonvoice.cy07, commonvoice.cy10, commonvoice.cy13, commonvoice.cy15,
    commonvoice.cy19, commonvoice.cy22, commonvoice.cy25, commonvoice.cy29, commonvoice.dv00,
    commonvoice.dv03, commonvoice.dv06, commonvoice.dv10, commonvoice.dv12, commonvoice.dv15,
    commonvoice.dv19, commonvoice.en02, commonvoice.en04, commonvoice.en07, commonvoice.en11,
    commonvoice.en14, commonvoice.en16, commonvoice.en20, commonvoice.en23, commonvoice.en26,
    commonvoice.en28, commonvoice.en32, commonvoice.en35, commonvoice.en38, commonvoice.en42,
    commonvoice.en44, commonvoice.en47, commonvoice.en50, commonvoice.en54, commonvoice.en56,
    commonvoice.en59, commonvoice.en63, commonvoice.en66, commonvoice.en68, commonvoice.en71,
    commonvoice.en75, commonvoice.en78, commonvoice.en80, commonvoice.eo00, commonvoice.eo03,
    commonvoice.eo06, commonvoice.eo08, commonvoice.eo12, commonvoice.eo15, commonvoice.eo18,
    commonvoice.eo22, commonvoice.es00, commonvoice.es03, commonvoice.es06, commonvoice.es10,
    commonvoice.es12, commonvoice.es15, commonvoice.es19, commonvoice.es22, commonvoice.es24,
    commonvoice.et01, commonvoice.et05, commonvoice.et08, commonvoice.et10, commonvoice.et14,
    commonvoice.et17, commonvoice.et20, commonvoice.et22, commonvoice.et26, commonvoice.eu00,
    commonvoice.eu03, commonvoice.eu07, commonvoice.eu09, commonvoice.eu12, commonvoice.eu15,
    commonvoice.eu19, commonvoice.eu21, commonvoice.eu24, commonvoice.fa01, commonvoice.fa04,
    commonvoice.fa06, commonvoice.fa09, commonvoice.fa13, commonvoice.fa16, commonvoice.fa18,
    commonvoice.fa22, commonvoice.fa25, commonvoice.fi02, commonvoice.fi04, commonvoice.fi08,
    commonvoice.fi11, commonvoice.fi14, commonvoice.fy-NL03, commonvoice.fy-NL05,
    commonvoice.fy-NL08, commonvoice.fy-NL11, commonvoice.fy-NL15, commonvoice.fy-NL17,
    commonvoice.fy-NL20, commonvoice.ga-IE02, commonvoice.ga-IE05, commonvoice.ga-IE07,
    commonvoice.ga-IE10, commonvoice.ga-IE14, commonvoice.ga-IE17, commonvoice.ga-IE19,
    commonvoice.hi03, commonvoice.hi06, commonvoice.hi09, commonvoice.hi11, commonvoice.hi15,
    commonvoice.hsb02, commonvoice.hsb05, commonvoice.hsb09, commonvoice.hsb11, commonvoice.hu02,
    commonvoice.hu05, commonvoice.hu09, commonvoice.hu11, commonvoice.ia00, commonvoice.ia04,
    commonvoice.ia07, commonvoice.ia09, commonvoice.ia12, commonvoice.id03, commonvoice.id06,
    commonvoice.id08, commonvoice.id12, commonvoice.id15, commonvoice.id18, commonvoice.it00,
    commonvoice.it04, commonvoice.it07, commonvoice.it10, commonvoice.it14, commonvoice.it16,
    commonvoice.it19, commonvoice.it22, commonvoice.it26, commonvoice.ka01, commonvoice.ka04,
    commonvoice.ka08, commonvoice.ka11, commonvoice.ka13, commonvoice.kab01, commonvoice.kab05,
    commonvoice.kab08, commonvoice.kab10, commonvoice.kab14, commonvoice.kab17, commonvoice.ky01,
    commonvoice.ky03, commonvoice.ky07, commonvoice.ky10, commonvoice.ky13, commonvoice.ky17,
    commonvoice.lg01, commonvoice.lg04, commonvoice.lg07, commonvoice.lg11, commonvoice.lg13,
    commonvoice.lg16, commonvoice.lt00, commonvoice.lt03, commonvoice.lt05, commonvoice.lt08,
    commonvoice.lt12, commonvoice.lv01, commonvoice.lv03, commonvoice.lv07, commonvoice.lv10,
    commonvoice.lv13, commonvoice.lv15, commonvoice.mn00, commonvoice.mn03, commonvoice.mn06,
    commonvoice.mn10, commonvoice.mn12, commonvoice.mn15, commonvoice.mn18, commonvoice.mn22,
    commonvoice.mt01, commonvoice.mt04, commonvoice.mt08, commonvoice.mt11, commonvoice.mt13,
    commonvoice.mt16, commonvoice.mt20, commonvoice.nl00, commonvoice.nl02, commonvoice.nl06,
    commonvoice.nl09, commonvoice.nl12, commonvoice.nl14, commonvoice.nl18, commonvoice.nl21,
    commonvoice.nl24, commonvoice.or01, commonvoice.or03, commonvoice.or06, commonvoice.pa-IN02,
    commonvoice.pa-IN06, commonvoice.pa-IN08, commonvoice.pa-IN11, commonvoice.pa-IN15,
    commonvoice.pt02, commonvoice.pt04, commonvoice.pt07, commonvoice.pt11, commonvoice.pt14,
    commonvoice.pt16, commonvoice.pt20, commonvoice.rm-sursilv01, commonvoice.rm-sursilv04,
    commonvoice.rm-sursilv06, commonvoice.rm-sursilv10, commonvoice.rm-sursilv13,
    commonvoice.rm-sursilv16, commonvoice.rm-sursilv20, commonvoice.rm-vallader01,
    commonvoice.rm-vallader04, commonvoice.rm-vallader07, commonvoice.rm-vallader11,
    commonvoice.rm-vallader13, commonvoice.ro00, commonvoice.ro04, commonvoice.ro07,
    commonvoice.ro09, commonvoice.ro12, commonvoice.ro16, commonvoice.rw02, commonvoice.rw04,
    commonvoice.rw08, commonvoice.rw11, commonvoice.rw14, commonvoice.rw16, commonvoice.sah01,
    commonvoice.sah04, commonvoice.sah07, commonvoice.sah11, commonvoice.sl01, commonvoice.sl04,
    commonvoice.sl07, commonvoice.ta02, commonvoice.ta04, commonvoice.ta07, commonvoice.ta11,
    commonvoice.ta14, commonvoice.ta16, commonvoice.th00, commonvoice.th04, commonvoice.th07,
    commonvoice.th09, commonvoice.th13, commonvoice.th16, commonvoice.th19, commonvoice.th21,
    commonvoice.tt03, commonvoice.tt06, commonvoice.tt09, commonvoice.zh-CN01, commonvoice.zh-CN03,
    commonvoice.zh-CN06, commonvoice.zh-CN09, commonvoice.zh-CN13, commonvoice.zh-CN15,
    commonvoice.zh-CN18, commonvoice.zh-CN22, commonvoice.zh-CN25, commonvoice.zh-CN27,
    commonvoice.zh-HK00, commonvoice.zh-HK04, commonvoice.zh-HK07, commonvoice.zh-HK09,
    commonvoice.zh-HK13, commonvoice.zh-HK16, commonvoice.zh-HK19, commonvoice.zh-HK21,
    commonvoice.zh-HK25, commonvoice.zh-TW00, commonvoice.zh-TW03, commonvoice.zh-TW07,
    commonvoice.zh-TW09, commonvoice.zh-TW12, commonvoice.zh-TW15, commonvoice.zh-TW19,
    commonvoice.zh-TW21, commonvoice.zh-TW24, librispeech.1088, librispeech.118, librispeech.121,
    librispeech.1272, librispeech.1462, librispeech.1580, librispeech.163, librispeech.1737,
    librispeech.174, librispeech.1867, librispeech.1898, librispeech.1919, librispeech.1970,
    librispeech.1993, librispeech.1995, librispeech.2035, librispeech.2086, librispeech.2136,
    librispeech.237, librispeech.2412, librispeech.2416, librispeech.251, librispeech.260,
    librispeech.2803, librispeech.2961, librispeech.3081, librispeech.32, librispeech.3242,
    librispeech.332, librispeech.3526, librispeech.3536, librispeech.3570, librispeech.3575,
    librispeech.3752, librispeech.3853, librispeech.3947, librispeech.4077, librispeech.422,
    librispeech.4446, librispeech.460, librispeech.4640, librispeech.5105, librispeech.5142,
    librispeech.5338, librispeech.5683, librispeech.5694, librispeech.5895, librispeech.6241,
    librispeech.6272, librispeech.6295, librispeech.6319, librispeech.6345, librispeech.652,
    librispeech.6848, librispeech.6930, librispeech.7021, librispeech.7367, librispeech.7729,
    librispeech.777, librispeech.7859, librispeech.7976, librispeech.8224, librispeech.8297,
    librispeech.84, librispeech.8629, librispeech.8842, librispeech.908, speechocean.0036,
    speechocean.0157, speechocean.0306, speechocean.0457, speechocean.0560, speechocean.0563,
    speechocean.0567, speechocean.0594, speechocean.0765, speechocean.0813, speechocean.0960,
    speechocean.0981, speechocean.1029, speechocean.1030, speechocean.1033, speechocean.1099,
    speechocean.1109, speechocean.1156, speechocean.1181, speechocean.1186, speechocean.1292,
    speechocean.1293, speechocean.1336, speechocean.1372, speechocean.1407, speechocean.1420,
    speechocean.2002, speechocean.2016, speechocean.2036, speechocean.2061, speechocean.2112,
    speechocean.2129, speechocean.2168, speechocean.2208, speechocean.2236, speechocean.2242,
    speechocean.2282, speechocean.2327, speechocean.2380, speechocean.2427, speechocean.2430,
    speechocean.2441, speechocean.2448, speechocean.2538, speechocean.2621, speechocean.2740,
    speechocean.2892, speechocean.2917, speechocean.2937, speechocean.3023, speechocean.7001,
    speechocean.9601, speechocean.9604, speechocean.9606, speechocean.9608, speechocean.9610,
    speechocean.9611, speechocean.9614, speechocean.9615, speechocean.9618, speechocean.9619,
    speechocean.9622, speechocean.9624, speechocean.9626, speechocean.9630, speechocean.9631,
    speechocean.9633, speechocean.9639, speechocean.9640, speechocean.9643, speechocean.9646]
  rooms: [aachen-bathroom, aachen-booth, aachen-kitchen, aachen-lecture, aachen-stairway,
    surrey-Room_A, surrey-Room_B]
  noises: 145
results:
  speakers: 50
  sentences:
    comfortable: {count: 600, rmse: 19.21, pearson: 0.843, kendall: 0.676}
    calibrated: {count: 600, rmse: 18.15, pearson: 0.868, kendall: 0.686}
    unscored: 0
  systems:
    sentences: {count: 444, rmse: 17.7, pearson: 0.874, kendall: 0.702}
    ranking: {count: 12, rmse: 3.12, pearson: 0.989, kendall: 0.818}
    unscored: 0
    model_and_haspi:
      unaided: [54.8, 56.9]
      linear: [56.3, 59.8]
      slow_compression: [53.2, 56.7]
      fast_compression: [36.9, 42.0]
      directional: [71.3, 72.8]
      subtraction: [55.5, 52.3]
      wiener: [61.0, 56.2]
      ratio_mask: [94.0, 94.3]
      poor_binary_mask: [82.4, 81.4]
      light_clipping: [51.3, 54.3]
      heavy_clipping: [30.9, 33.8]
      narrow_band: [34.3, 37.0]
  snr:
    means: {'-15': 19.1, '-10': 24.2, '-5': 32.9, '0': 45.6, '5': 64.8, '10': 81.4,
      '15': 90.4, '20': 94.8}
    steps: 259
    reversals: 6
    unscored: 0
  hearing_loss:
    means: {none: 64.8, mild: 61.6, moderate: 56.0, moderately_severe: 51.3}
    steps: 111
    reversals: 5
    unscored: 0
  clipping:
    means: {'0': 81.4, '10': 72.8, '20': 39.5, '30': 19.7, '40': 14.0}
    steps: 148
    reversals: 2
    unscored: 0
  largest_change_30_db_quieter: 0.77
  noise_alone: {mean: 12.6, most: 82.0}
  two_voices:
    sentences: 150
    declined_percent: {talker_at_-15_db: 54.7, talker_at_-10_db: 82.0, talker_at_-5_db: 90.7,
      talker_at_0_db: 92.0, talker_at_5_db: 90.0, talker_aided: 71.3, alone: 2.7,
      noise: 2.0, speech_shaped: 0.0, babble_of_4: 2.0, babble_of_6: 1.3, babble_of_8: 0.0,
      others_aided: 1.3}
