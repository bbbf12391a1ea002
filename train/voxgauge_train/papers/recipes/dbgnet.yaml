description: The DBGNet of Kure and Dhonde, on 350 of 517 descriptors
architecture: dbgnet
labels: [typical, dysarthric]
descriptors: {selection: iaoa, count: 350}
split: {test_share: 0.1, validation_share: 0.1}
batch_size: 64
learning_rate: 0.001
epochs: 100
