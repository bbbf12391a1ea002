description: IAOA, AOA, a filter and chance as ways to choose descriptors
recipe: dbgnet
classifier: logistic
variants:
  top:
    protocols: [random, speakers]
    grid:
      descriptors.count: [30, 350]
      descriptors.selection: [iaoa, aoa, filter, random]
  all-517: {protocols: [random, speakers], set: {descriptors.count: 517}}
full: {folds: 10, seeds: 10, set: {split.validation_share: 0}}
small: {folds: 5, folds_run: 1, speaker_folds: 2, seeds: 5, set: {split.validation_share: 0}}
