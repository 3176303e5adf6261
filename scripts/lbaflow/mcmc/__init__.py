"""The compiled moves. They name no parameter, and reach the group level only through `population`."""
