"""What people ask of the library: searches and exports."""
