"""Results as tables, text and charts, written once for the terminal, pages, workbooks and workbench."""
