"""The MCP server: the service layer and the library, as tools for an assistant."""
