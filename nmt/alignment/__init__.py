"""From weights over pieces to links between words."""
