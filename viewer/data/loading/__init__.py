"""From paths to a `Run`: find the files, import each, link them, write the tables."""
