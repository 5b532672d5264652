"""What the classes that V8 makes up for a heap snapshot stand for."""

CLASSES = {
    r"\(compiled code\)": "Bytecode, machine code and their notes. It grows as a program warms up.",
    r"\(object shape\)": "Which properties objects have. Objects that are built alike share one.",
    r"\(system\)": "V8's own objects.",
    r"\(array\)": "Storage inside V8 that no single object owns. A program's arrays are Array.",
    r"\(concatenated string\)": "Two strings joined by +, which keeps both alive.",
    r"\(sliced string\)": "Part of another string, which keeps all of that alive.",
    r"\(number\)": "A number that is no small integer, and so has an object of its own.",
    r"system / Context.*": "The variables that closures have captured. Closures from one scope share them all.",
    r"system / JSArrayBufferData": "The bytes of a Buffer or an ArrayBuffer, which lie outside V8's heap.",
    r"\(GC roots\)": "What V8 itself keeps alive.",
    r"\(Stack roots\)": "The local variables of the functions that were running.",
    r"\(Global handles\)": "What native code keeps alive, such as open sockets and pending requests.",
}
