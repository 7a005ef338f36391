"""From images to the features of a frozen pretrained network, and the cache that keeps them."""
