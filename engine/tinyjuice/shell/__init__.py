"""Knowledge of commands: which output may be compacted, and what matters in it."""
