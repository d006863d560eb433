"""Training, evaluation and export of every network. Nothing on the vehicle imports this."""
