description: The DBGNet of Kure and Dhonde, on 350 of 517 descriptors
architecture: dbgnet
labels: [typical, dysarthric]
descriptors: {selection: iaoa, count: 350, windows: 2, gan_steps: 600}
split: {test_share: 0.2, validation_share: 0.03}
batch_size: 64
# Each hidden unit has 142,100 inputs, and at the paper's rate a few steps can switch it off.
learning_rate: 0.0001
schedule: cosine
epochs: 1000
max_steps: 600
