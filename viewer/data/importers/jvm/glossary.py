"""What the JVM's terms mean, for tooltips. Each key is a regular expression for the whole term."""

GLOSSARY = {
    # The heap.
    r"live": "The heap after a full collection or the last of G1's mixed ones, or as ZGC counted it. After a mixed "
    "collection it still holds some garbage.",
    r"used": "The heap before and after each collection, garbage included. A unified log cuts it to whole megabytes.",
    r"reserved": "What the JVM has taken from the system for the heap. Metaspace, stacks and code come on top.",
    r"resident": "Resident size: the memory of the whole process, which is what a container's limit applies to.",
    r"Young (before|after)": "Eden and the survivor spaces, where objects start. G1 counts whole regions.",
    r"Old (before|after)": "Objects that outlived the young generation, dead ones too until it is collected.",
    r"Humongous (before|after)": "The regions of G1 that hold one object of half a region or more.",
    r"Metaspace (before|after)": "Class metadata, outside the heap. Before JDK 8 it was the permanent generation.",
    r"Promot(ed|ion rate)": "What young collections move to the old generation. G1's mixed ones are left out.",
    r"Allocation rate": "By how much the heap grows between collections.",
    # Stops.
    r"slice": "A short stop within a concurrent cycle.",
    r"Remark|Final Mark|Mark End": "The stop that ends concurrent marking.",
    r"Initial Mark|Init Mark|Mark Start": "The stop that begins concurrent marking.",
    r"Cleanup": "The stop in which G1 picks the old regions for its mixed collections.",
    r"(Young \()?Mixed\)?": "A young collection that also empties some old regions.",
    r"Young \(Concurrent Start\)": "A young collection that also starts the marking of the old generation.",
    r"Degenerated GC.*": "Shenandoah ran out of memory, and finished its cycle with the program stopped.",
    r"Allocation stall": "One thread waits for ZGC to free memory. The others go on, so it is no pause.",
    r"Relocation stall": "One thread waits for memory to move an object to.",
    r"Safepoint for GC": "A stop of all threads that holds a pause, with the time to reach it.",
    r"Other safepoint": "A stop of all threads with no pause in it, as for a thread dump.",
    r"Time to safepoint": "From the request to stop until the last thread has stopped.",
    r"(User|System) time": "The CPU time of all threads during pauses, in steps of 10 ms.",
    r"Real time": "The wall time of pauses. Far above user and system time, the collector lacked a processor.",
    # Causes and failures.
    r"Allocation Failure|G1 Evacuation Pause": "The usual cause: there was no room for a new object.",
    r"G1 Humongous Allocation": "An object of half a region or more was allocated.",
    r"G1 Compaction Pause": "G1's last resort: a full collection.",
    r"G1 Preventive Collection": "An early collection, so that there is still room to copy survivors to.",
    r"Ergonomics": "The collector expects the old generation to overflow at the next young collection.",
    r"Metadata GC Threshold": "Metaspace reached its next threshold. A few of these at start-up are normal.",
    r"Metadata GC Clear Soft References": "Metaspace is at its limit: the last try before an OutOfMemoryError.",
    r"GCLocker Initiated GC": "A collection that had to wait for native code to release an array.",
    r"System(\.gc\(\))?": "The program, or a library in it, called System.gc().",
    r"Evacuation failure": "G1 had no free region to copy survivors to. Logs also call it to-space exhausted.",
    r"Promotion failure": "The old generation had no room for the survivors of a young collection.",
    r"Concurrent mode failure": "The old generation filled up before CMS had finished its cycle.",
}
