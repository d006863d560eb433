"""Data sets, augmentation and made-up training frames."""
