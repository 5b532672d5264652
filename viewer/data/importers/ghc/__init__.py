"""GHC: .hp, .prof, the eventlog and GC logs."""
