# voxgauge run --config examples/voxgauge.yaml
id: kitchen
device: USB
channel: 1
model:
  - clarity
broker: mqtt://127.0.0.1:1883
session_limit_s: 1800
verbose: false
