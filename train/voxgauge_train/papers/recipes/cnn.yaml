description: The lightweight CNN of Mohammed and Al-Shakarchy, on log-mel
architecture: cnn
split: {test_share: 0.2, validation_share: 0.2}
batch_size: 32
class_weights: true
learning_rate: 0.001
schedule: plateau
plateau_epochs: 5
early_stopping_epochs: 10
epochs: 100
