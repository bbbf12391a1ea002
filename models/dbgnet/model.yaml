format: 1
name: dbgnet
version: dynamic-c8d871de
description: The DBGNet of Kure and Dhonde, on 350 of 517 descriptors
kind: speech
network:
  file: model.tflite
  sha256: c8d871de23fd27bb1f0fe09c7d1af1c0895a2825383ca1a03ce706932b630e1d
  known_answer:
    hidden: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.98369,
      0.0, 0.66044, 0.0, 0.0, 0.0415, 0.0, 0.0, 0.0, 0.4806, 0.0, 0.0, 0.0, 0.0, 0.0,
      0.0, 0.0, 0.0, 0.0, 0.0, 0.14436, 0.28521, 0.0, 0.11876, 0.0, 0.12706, 0.0,
      0.0, 0.0, 0.54916, 0.0, 0.23118, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    probabilities: [0.0, 1.0]
  tolerance: 0.05
  gpu:
    file: gpu.tflite.part
    sha256: ef009420241af20359a548c3029d344b2c6c3f53206c565a61188c07e6536449
    shared: [144596, 7249596]
    shared_at: 147464
front_end: {frame_samples: 1024, hop_samples: 256, fft_samples: 1024, window: hann,
  preemphasis: 0.97, filters: htk, bands: 128, low_hz: 200.0, high_hz: 3800.0, range_db: 55.0,
  cepstra: null, lifter: 0, energy_as_c0: false}
hop_frames: 32
context: descriptors
context_frames: 64
scale:
  labels: [typical, dysarthric]
  values: [100.0, 0.0]
  boundaries: []
  spread: 10.0
gates: [no_speech, too_short, too_noisy, clipped, other_speaker]
least_presence: 0.8
trend: true
training:
  corpora: [simulated]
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
  clips: 22622
  steps: 600
  recipe:
    architecture: dbgnet
    soft_targets: false
    unlabelled_as: null
    split:
      by: speaker
      test_share: 0.0
      validation_share: 0.03
      test_speakers: []
    seed: 0
    augmented_copies: 1
    clean_copy: false
    crop_frames: null
    uncropped_share: 0.0
    batch_size: 64
    class_weights: false
    learning_rate: 0.0001
    schedule: cosine
    plateau_epochs: 5
    early_stopping_epochs: null
    epochs: 1000
    max_steps: 600
    batch_norm: false
    mixed_bfloat16: false
    xla: false
    descriptors: {selection: iaoa, count: 350, population: 30, iterations: 200, gan_steps: 600,
      windows: 2}
  terms: 'Those of the corpora, the noises and the rooms: see README.md'
  parameters: 7335964
  descriptors: [energy_mean, energy_p10, energy_p90, energy_change, energy_bend, energy_median,
    energy_skew, energy_change_sd, energy_slope, zero_crossings_mean, zero_crossings_sd,
    zero_crossings_p10, zero_crossings_p90, zero_crossings_bend, zero_crossings_change_sd,
    teager_energy_change, teager_energy_bend, teager_energy_median, teager_energy_change_sd,
    teager_energy_slope, crest_mean, crest_sd, crest_change, crest_skew, crest_change_sd,
    crest_slope, kurtosis_mean, kurtosis_sd, kurtosis_p10, kurtosis_p90, kurtosis_bend,
    kurtosis_skew, kurtosis_slope, hjorth_mobility_mean, hjorth_mobility_sd, hjorth_mobility_bend,
    hjorth_mobility_skew, hjorth_mobility_change_sd, hjorth_complexity_mean, hjorth_complexity_sd,
    hjorth_complexity_p10, hjorth_complexity_p90, hjorth_complexity_change, hjorth_complexity_bend,
    hjorth_complexity_skew, hjorth_complexity_change_sd, hjorth_complexity_slope,
    envelope_modulation_3hz, envelope_modulation_4hz, envelope_modulation_5hz, envelope_modulation_7hz,
    envelope_modulation_8hz, envelope_modulation_12hz, envelope_modulation_16hz, envelope_modulation_22hz,
    sound_longest_s, sound_mean_s, envelope_peaks, centroid_p10, centroid_p90, centroid_change,
    centroid_bend, centroid_median, centroid_skew, centroid_change_sd, centroid_slope,
    spread_mean, spread_p90, spread_change, spread_bend, spread_median, spectral_skew_p90,
    spectral_skew_change, spectral_skew_bend, spectral_skew_skew, spectral_skew_change_sd,
    spectral_kurtosis_p90, spectral_kurtosis_change, spectral_kurtosis_bend, spectral_kurtosis_median,
    spectral_kurtosis_slope, flatness_mean, flatness_sd, flatness_p90, flatness_change,
    flatness_bend, flatness_change_sd, flatness_slope, entropy_sd, entropy_p90, entropy_change,
    entropy_bend, entropy_change_sd, entropy_slope, rolloff_mean, rolloff_sd, rolloff_p90,
    rolloff_change, rolloff_bend, rolloff_skew, tilt_p90, tilt_change, tilt_median,
    tilt_skew, tilt_change_sd, tilt_slope, contrast_mean, contrast_sd, contrast_p10,
    contrast_p90, contrast_bend, contrast_median, contrast_slope, flux_mean, flux_p10,
    flux_p90, flux_change, flux_bend, flux_median, flux_skew, flux_change_sd, f1_centroid_mean,
    f1_centroid_sd, f1_centroid_p10, f1_centroid_p90, f1_centroid_change, f1_centroid_bend,
    f1_centroid_change_sd, f1_centroid_slope, f2_centroid_sd, f2_centroid_median,
    f2_centroid_skew, f2_centroid_change_sd, f2_centroid_slope, mfcc1_p90, mfcc1_change,
    mfcc1_bend, mfcc2_mean, mfcc2_sd, mfcc2_p90, mfcc2_bend, mfcc3_mean, mfcc3_p10,
    mfcc3_p90, mfcc3_change, mfcc3_bend, mfcc4_mean, mfcc4_sd, mfcc4_p10, mfcc4_p90,
    mfcc4_change, mfcc4_bend, mfcc5_mean, mfcc5_sd, mfcc5_p10, mfcc5_p90, mfcc5_change,
    mfcc6_mean, mfcc6_p90, mfcc6_change, mfcc6_bend, mfcc7_mean, mfcc7_p10, mfcc7_p90,
    mfcc7_change, mfcc8_mean, mfcc8_p10, mfcc8_p90, mfcc8_change, mfcc8_bend, mfcc9_mean,
    mfcc9_sd, mfcc9_p10, mfcc9_p90, mfcc9_change, mfcc10_mean, mfcc10_change, mfcc10_bend,
    mfcc11_mean, mfcc11_sd, mfcc11_p10, mfcc11_p90, mfcc11_change, mfcc12_mean, mfcc12_sd,
    mfcc12_p10, mfcc12_p90, mfcc12_change, mfcc12_bend, mfcc13_mean, mfcc13_p10, mfcc13_change,
    mfcc13_bend, mfcc14_mean, mfcc14_p10, mfcc14_change, mfcc14_bend, mfcc15_mean,
    mfcc15_p10, mfcc16_mean, mfcc16_sd, mfcc16_p10, mfcc16_p90, mfcc16_change, mfcc16_bend,
    mfcc17_sd, mfcc17_p10, mfcc17_p90, mfcc17_change, mfcc18_p10, mfcc18_change, mfcc18_bend,
    mfcc19_mean, mfcc19_sd, mfcc19_p10, mfcc19_p90, mfcc19_change, mfcc20_p10, mfcc20_p90,
    mfcc20_change, mel0_mean, mel0_sd, mel0_change, mel2_change, mel3_mean, mel3_sd,
    mel3_change, mel4_mean, mel4_sd, mel4_change, mel5_sd, mel5_change, mel6_mean,
    mel6_change, mel7_mean, mel7_change, mel8_sd, mel8_change, mel9_mean, mel9_sd,
    mel9_change, mel10_sd, mel10_change, mel11_mean, mel12_mean, mel12_sd, mel13_mean,
    mel13_sd, mel13_change, mel14_mean, mel14_sd, mel14_change, mel15_mean, mel15_sd,
    mel16_mean, mel16_change, mel17_change, mel18_mean, mel18_sd, mel19_mean, mel19_sd,
    mel19_change, mel20_sd, mel20_change, mel21_sd, mel21_change, mel22_sd, mel23_sd,
    mel23_change, mel24_mean, mel24_change, mel26_mean, mel26_sd, mel26_change, mel27_sd,
    mel27_change, mel29_sd, mel29_change, cepstral_distance_16ms, cepstral_distance_32ms,
    cepstral_distance_64ms, cepstral_distance_96ms, cepstral_distance_128ms, cepstral_distance_192ms,
    cepstral_distance_256ms, wavelet_share_125hz, wavelet_share_250hz, wavelet_share_500hz,
    wavelet_share_2000hz, pitch_sd, pitch_p10, pitch_p90, pitch_change, pitch_bend,
    pitch_median, pitch_skew, pitch_change_sd, pitch_slope, periodicity_mean, periodicity_sd,
    periodicity_p10, periodicity_p90, periodicity_bend, periodicity_median, periodicity_skew,
    periodicity_slope, harmonicity_mean, harmonicity_sd, harmonicity_p10, harmonicity_p90,
    harmonicity_change, harmonicity_bend, harmonicity_median, harmonicity_skew, harmonicity_change_sd,
    harmonicity_slope, voice_power_p10, voice_power_bend, voice_power_skew, voice_power_change_sd,
    sonority_mean, sonority_p90, sonority_change, sonority_skew, sonority_change_sd,
    sonority_slope, low_harmonics_mean, low_harmonics_sd, low_harmonics_p90, low_harmonics_change,
    low_harmonics_bend, low_harmonics_median, low_harmonics_skew, low_harmonics_change_sd,
    low_harmonics_slope, alpha_ratio_change, alpha_ratio_bend, alpha_ratio_skew, alpha_ratio_slope,
    voiced_share, voiced_runs, voiced_longest_s, voiced_mean_s, jitter_order2, shimmer_order2,
    shimmer_order4, pitch_modulation_7hz, pitch_modulation_13hz, pitch_power_correlation,
    voiced_power_share]
results: {}
