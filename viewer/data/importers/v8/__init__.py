"""V8, the JavaScript engine of Node and Chrome: GC traces, sampled heap profiles and heap snapshots."""
