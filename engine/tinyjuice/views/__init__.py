"""From a Selection to what an agent is shown: the budget, the markers and the report."""
