"""From digests of fits to matplotlib figures."""
