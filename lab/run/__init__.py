"""From the flags to a run that is played: a new one, a resume or a fork. Start at new.py."""
