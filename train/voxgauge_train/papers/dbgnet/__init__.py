"""What DBGNet fits before its network: the choice of descriptors, and the GAN."""
