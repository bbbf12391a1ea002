description: The masked LSTM of Santos et al., on 40 MFCCs
architecture: lstm
front_end: {cepstra: 40}
split: {test_share: 0.3, validation_share: 0.1}
batch_size: 32
learning_rate: 0.001
early_stopping_epochs: 10
epochs: 100
