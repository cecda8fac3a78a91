"""What a run leaves in its folder for people: the results, the linked bibliography and the report."""
