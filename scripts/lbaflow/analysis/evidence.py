"""The words for a weight of evidence."""

import math

ODDS_CATEGORIES = {3: "positive", 10: "substantial", 30: "strong", 100: "decisive"}
STRONG_DIC_LEAD = 10
ERRORS_TO_CLEAR = 2


def odds_category(log_odds: float) -> str:
    """The category of odds in either direction."""
    passed = [word for threshold, word in ODDS_CATEGORIES.items() if abs(log_odds) > math.log(threshold)]
    return passed[-1] if passed else "inconclusive"


def is_strong_lead(lead: float, error: float) -> bool:
    """Whether a lead in DIC, with this Monte Carlo error, is strong evidence."""
    return lead > STRONG_DIC_LEAD and lead > ERRORS_TO_CLEAR * error
