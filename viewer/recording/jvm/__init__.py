"""Record HotSpot, the Java virtual machine.

recorder       a command that starts with `java`
launched       the JVMs that a script or a build tool starts
running        a JVM that is running already
companion      what is asked of one JVM while it runs, in each of those cases
commands       how it is asked
flags, files   what makes a JVM write its files, and where they are
command_line   the parts of a `java` command
"""
