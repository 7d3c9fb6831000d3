"""From descriptors to scores, thresholds and groups. Arrays in, arrays out."""
