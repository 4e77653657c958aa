"""Views drawn in the terminal, as an HTML page, and as a workbook."""
