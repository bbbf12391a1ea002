description: The lightweight CNN of Mohammed and Al-Shakarchy, on log-mel
architecture: cnn
soft_targets: true
split: {test_share: 0.2, validation_share: 0.05}
# Half a window costs half as much. Training ends on whole ones, which hold more silence:
# a network that never met them rates speech too low.
crop_frames: [64, 64]
uncropped_share: 0.3
batch_size: 32
class_weights: true
learning_rate: 0.002
schedule: cosine
epochs: 1000
max_steps: 4300
# Folded into the weights afterwards, so the exported network is still the paper's.
batch_norm: true
