"""One module for each view: `(run, selection) -> Content`. `views` lists them."""
