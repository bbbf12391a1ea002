"""From trained networks to `.tflite` files and bundles."""
