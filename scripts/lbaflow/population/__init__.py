"""The prior over people, and the updates of its locations and scales."""
