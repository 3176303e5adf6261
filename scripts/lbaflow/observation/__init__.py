"""The window, censoring, guesses and omissions, above every family: the likelihood and the simulator."""
