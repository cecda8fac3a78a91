"""From bytes to lines with fonts and boxes."""
