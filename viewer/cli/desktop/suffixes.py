"""The endings of file names that heapglass claims on the systems that go by name."""

OWN = (".heapglass", ".hp", ".eventlog", ".gclog", ".jfr", ".hprof", ".pprof", ".heapsnapshot", ".heapprofile")
SHARED = (".prof",)  # Python uses it too, so heapglass is only offered under Open With.
