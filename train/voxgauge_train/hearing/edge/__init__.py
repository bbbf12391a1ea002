"""The small streaming network that a hearing bundle holds. It is trained with TensorFlow."""
