"""Go: pprof profiles of the heap and the CPU, the text heap profile, and the GC trace."""
