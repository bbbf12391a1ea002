description: A stock image network on one second of log-mel, to compare with DBGNet
architecture: mobilenetv2
labels: [typical, dysarthric]
split: {test_share: 0.1, validation_share: 0.1}
crop_frames: [64, 64]
batch_size: 64
class_weights: true
learning_rate: 0.001
epochs: 100
