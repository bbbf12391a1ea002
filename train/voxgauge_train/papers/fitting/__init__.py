"""From labelled clips to trained weights: splits, targets, cached features, batches, the loop."""
