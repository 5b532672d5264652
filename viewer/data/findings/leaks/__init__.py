"""Whether a run leaks. Each source of evidence is a witness, and one diagnosis is made from the best of each."""
