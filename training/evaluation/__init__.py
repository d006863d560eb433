"""The measures, on the `val` split, through the code that the nodes run."""
