"""What `tinyjuice run` does: stand between a command and its caller, and change nothing but the view."""
