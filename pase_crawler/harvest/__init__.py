"""Walk whitelisted sites for their papers, and decide when each is due again."""
