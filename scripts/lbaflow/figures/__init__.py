"""From fitted_models of fits to matplotlib figures."""
