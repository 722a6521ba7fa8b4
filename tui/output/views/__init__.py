"""Each result as a view, which the app, the commands and the exports all show."""
