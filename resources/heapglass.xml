<?xml version="1.0" encoding="UTF-8"?>
<!-- Types go by content, since Go and Python also write .prof files.
     Words that a script or source file might quote have a lower priority than those files' own signs. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-heapglass">
    <comment>heapglass investigation</comment>
    <icon name="heapglass"/>
    <sub-class-of type="application/zip"/>
    <magic priority="80">
      <match type="string" offset="30" value="mimetypeapplication/x-heapglass"/>
    </magic>
    <glob pattern="*.heapglass"/>
  </mime-type>
  <mime-type type="application/x-ghc-heap-profile">
    <comment>GHC heap profile</comment>
    <icon name="heapglass"/>
    <magic priority="80">
      <match type="string" offset="0" value="JOB &quot;"/>
    </magic>
    <!-- C++ headers claim this ending too; claiming it as well makes the content decide.
         This type is no kind of text/plain, so that any other text with this ending stays a header. -->
    <glob pattern="*.hp"/>
  </mime-type>
  <mime-type type="application/x-ghc-eventlog">
    <comment>GHC eventlog</comment>
    <icon name="heapglass"/>
    <magic priority="80">
      <match type="string" offset="0" value="hdrbhetb"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-ghc-prof">
    <comment>GHC time and allocation profile</comment>
    <icon name="heapglass"/>
    <sub-class-of type="text/plain"/>
    <magic priority="20">
      <match type="string" offset="0:256" value="Time and Allocation Profiling Report"/>
      <match type="string" offset="0:1024" value="&quot;rts_arguments&quot;"/>
      <match type="string" offset="0:8" value="Retainer Profiling: 0"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-ghc-gc-log">
    <comment>GHC GC log</comment>
    <icon name="heapglass"/>
    <sub-class-of type="text/plain"/>
    <magic priority="20">
      <match type="string" offset="0:1024" value="Alloc    Copied     Live"/>
      <match type="string" offset="0:1024" value="bytes allocated in the heap"/>
      <match type="string" offset="0:1024" value="&lt;&lt;ghc: "/>
      <match type="string" offset="0:1024" value="[(&quot;bytes allocated&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-mercury-profile">
    <comment>Mercury profile</comment>
    <icon name="heapglass"/>
    <sub-class-of type="text/plain"/>
    <magic priority="20">
      <match type="string" offset="0" value="memory-words 0."/>
      <match type="string" offset="0" value="memory-cells 0."/>
      <match type="string" offset="0" value="user-plus-system-time "/>
      <match type="string" offset="0" value="start [1] "/>
      <match type="string" offset="4:24" value="\tmercury__"/>
      <match type="string" offset="0:1024" value="[User time: +"/>
      <match type="string" offset="0:1024" value="*** profiling "/>
    </magic>
    <!-- It holds nothing but numbers. -->
    <glob pattern="Prof.CallPair"/>
  </mime-type>
  <mime-type type="application/x-xsb-gc-log">
    <comment>XSB GC log</comment>
    <icon name="heapglass"/>
    <sub-class-of type="text/plain"/>
    <magic priority="20">
      <match type="string" offset="0:2048" value="{GC} Heap gc - "/>
      <match type="string" offset="0:2048" value="{GC} Prior to GC:"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-spidermonkey-gc-log">
    <comment>SpiderMonkey GC log</comment>
    <icon name="heapglass"/>
    <sub-class-of type="text/plain"/>
    <magic priority="20">
      <match type="string" offset="0:16" value="AppTime,"/>
      <match type="string" offset="0:256" value="GC(T+"/>
      <match type="string" offset="0:256" value="MajorGC:"/>
      <match type="string" offset="0:256" value="MinorGC:"/>
      <match type="string" offset="0:256" value="Arena Allocation Statistics"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-valgrind-massif">
    <comment>Valgrind massif profile</comment>
    <icon name="heapglass"/>
    <sub-class-of type="text/plain"/>
    <magic priority="20">
      <match type="string" offset="0:1024" value="\ntime_unit: "/>
    </magic>
  </mime-type>
  <mime-type type="application/x-jvm-flight-recording">
    <comment>JVM flight recording</comment>
    <icon name="heapglass"/>
    <magic priority="80">
      <match type="string" offset="0" value="FLR\0"/>
    </magic>
    <glob pattern="*.jfr"/>
  </mime-type>
  <mime-type type="application/x-pprof">
    <comment>pprof profile</comment>
    <icon name="heapglass"/>
    <!-- It is gzipped, and has no sign of its own. -->
    <glob pattern="*.pprof"/>
    <glob pattern="*.pprof.gz"/>
  </mime-type>
  <mime-type type="application/x-go-gc-log">
    <comment>Go GC trace or text heap profile</comment>
    <icon name="heapglass"/>
    <sub-class-of type="text/plain"/>
    <magic priority="20">
      <match type="string" offset="0" value="gc 1 @"/>
      <match type="string" offset="0" value="heap profile: "/>
    </magic>
  </mime-type>
  <mime-type type="application/x-java-heap-dump">
    <comment>JVM heap dump</comment>
    <icon name="heapglass"/>
    <magic priority="80">
      <match type="string" offset="0" value="JAVA PROFILE 1.0."/>
    </magic>
    <glob pattern="*.hprof"/>
    <glob pattern="*.hprof.gz"/>
    <glob pattern="*.hprof.xz"/>
  </mime-type>
  <mime-type type="application/x-v8-heap-snapshot">
    <comment>V8 heap snapshot</comment>
    <icon name="heapglass"/>
    <magic priority="80">
      <match type="string" offset="0" value="{&quot;snapshot&quot;:{&quot;meta&quot;:"/>
    </magic>
    <glob pattern="*.heapsnapshot"/>
    <glob pattern="*.heapsnapshot.gz"/>
  </mime-type>
  <mime-type type="application/x-v8-heap-profile">
    <comment>V8 sampled heap profile</comment>
    <icon name="heapglass"/>
    <glob pattern="*.heapprofile"/>
  </mime-type>
  <mime-type type="application/x-v8-gc-log">
    <comment>V8 GC trace</comment>
    <icon name="heapglass"/>
    <sub-class-of type="text/plain"/>
    <magic priority="20">
      <match type="string" offset="0:256" value=" ms: Scavenge "/>
    </magic>
  </mime-type>
</mime-info>
