description: Stock image networks on DBGNet's task and folds
recipe: image-network
variants:
  mobilenetv2: {set: {architecture: mobilenetv2}}
  resnet50: {set: {architecture: resnet50}}
  vgg16: {set: {architecture: vgg16, learning_rate: 0.00003}}
full:
  folds: 10
small:
  only: [mobilenetv2]
  folds: 5
  folds_run: 1
  set: {epochs: 6, batch_size: 32, schedule: cosine, split.validation_share: 0.03}
