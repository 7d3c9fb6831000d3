"""Running small convolutional networks on the processor."""
