"""Write a .heapglass file."""
