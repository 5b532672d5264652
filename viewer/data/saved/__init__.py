"""A saved investigation: the manifest of a .heapglass file, and selections that outlast a run's ids."""
