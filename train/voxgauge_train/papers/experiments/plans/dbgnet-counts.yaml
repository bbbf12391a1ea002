description: DBGNet across numbers of descriptors
recipe: dbgnet
variants:
  top:
    grid:
      descriptors.count: [30, 50, 100, 150, 200, 250, 300, 350, 400, 450, 500]
      descriptors.selection: [aoa, iaoa]
  all-517: {set: {descriptors.count: 517}}
full:
  folds: 10
small:
  only: [top-30-aoa, top-30-iaoa, top-100-aoa, top-100-iaoa]
  folds: 5
  folds_run: 1
  set:
    epochs: 6
    learning_rate: 0.0002
    schedule: cosine
    batch_size: 32
    descriptors.gan_steps: 300
    split.validation_share: 0.03
