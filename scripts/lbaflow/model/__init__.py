"""From formulas, priors and trials to a design, its likelihood and its simulator."""
