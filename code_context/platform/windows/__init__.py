"""Windows's side of the modules beside this package. Only they import it, and only there."""
