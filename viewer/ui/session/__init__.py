"""The open run and its selection, and the threads and processes that serve them. No widgets."""
