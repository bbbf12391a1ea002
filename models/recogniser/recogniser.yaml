format: 1
network:
  file: recogniser.tflite
  sha256: 8f110b8c66754bdd4055828fc1abdf84239557ffa072ec910aefa6ca071bd013
  known_answer:
    means: [0.79595, 0.0128, 0.02582, 0.03887, 0.00107, 0.00134, 0.02284, 0.00075,
      4.0e-05, 0.01851, 0.03441, 0.00342, 0.00522, 0.00191, 0.00113, 0.00336, 0.00056,
      0.00634, 0.00078, 0.0002, 0.0008, 0.00072, 0.00023, 0.00407, 0.00037, 0.00067,
      2.0e-05, 0.00033, 0.00173, 0.00041, 4.0e-05, 0.00994, 0.00025, 0.00021, 0.00051,
      0.00215, 0.00035, 0.00055, 0.00133, 1.0e-05]
  tolerance: 0.05
front_end: {frame_samples: 400, hop_samples: 160, fft_samples: 400, window: hann,
  preemphasis: 0.0, filters: slaney, bands: 80, low_hz: 0.0, high_hz: 8000.0, range_db: null,
  cepstra: null, lifter: 0, energy_as_c0: false}
