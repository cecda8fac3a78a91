"""The library on the web: pages, a REST API and OAI-PMH."""
