description: The masked LSTM of Santos et al., on 40 MFCCs
architecture: lstm
front_end: {cepstra: 40}
soft_targets: true
split: {test_share: 0.2, validation_share: 0.05}
# The runtime scores an utterance at every hop, so short beginnings must be learnt too.
crop_frames: [32, 320]
batch_size: 32
class_weights: true
learning_rate: 0.003
schedule: cosine
epochs: 1000
max_steps: 20000
xla: true
