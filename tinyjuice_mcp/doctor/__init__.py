"""Check the config, the store and each installation, and name one repair command for each problem."""
