"""What images and clips share: a frozen pretrained network, and the cache of its features."""
