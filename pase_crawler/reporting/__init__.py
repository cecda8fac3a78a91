"""Views of the collection for people: the results, the reports, the linked bibliography and the summary."""
