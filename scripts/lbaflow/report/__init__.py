"""From numbers and figures to tables, sentences and one HTML page."""
