"""Text, workbooks and frames, each as a table of cells."""
