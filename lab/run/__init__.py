"""From flags to one sitting of a run: a new one, a resume or a fork."""
